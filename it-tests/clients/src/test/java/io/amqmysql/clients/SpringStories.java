package io.amqmysql.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Wait;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.function.Executable;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;

record SpringStories(Broker broker) {
  void addTo(Stories stories) {
    stories.add("Spring: a template and a listener container on one pool carry on", this::carryOn);
  }

  /**
   * The listener forwards each order in its transaction, and is halfway through one at the kill.
   */
  private Executable carryOn() throws Exception {
    Broker reconnecting = () -> "failover:(" + broker.url() + ")?maxReconnectDelay=200";
    var pool = new JmsPoolConnectionFactory();
    pool.setConnectionFactory(reconnecting.connectionFactory());
    pool.setMaxConnections(2);
    var template = new JmsTemplate(pool);
    List.of("a", "b", "c", "d").forEach(order -> template.convertAndSend("spring.orders", order));

    var halfway = new CompletableFuture<Void>();
    var restarted = new CompletableFuture<Void>();
    SessionAwareMessageListener<TextMessage> forwarder =
        (order, session) -> {
          try (var producer = session.createProducer(session.createQueue("spring.shipped"))) {
            producer.send(session.createTextMessage(order.getText()));
          }
          if (order.getText().equals("c")) {
            halfway.complete(null);
            restarted.join();
          }
        };
    var container = new DefaultMessageListenerContainer();
    container.setConnectionFactory(pool);
    container.setDestinationName("spring.orders");
    container.setSessionTransacted(true);
    container.setMessageListener(forwarder);
    container.setReceiveTimeout(100);
    container.initialize();
    container.start();
    Wait.until("the listener is halfway", halfway::isDone);

    return () -> {
      try {
        restarted.complete(null);
        template.convertAndSend("spring.orders", "e");
        assertThat(broker.queue("spring.shipped").receive(5))
            .containsExactly("a", "b", "c", "d", "e");
      } finally {
        container.shutdown();
        pool.stop();
      }
      assertThat(broker.queue("spring.shipped").drain()).isEmpty();
    };
  }
}
