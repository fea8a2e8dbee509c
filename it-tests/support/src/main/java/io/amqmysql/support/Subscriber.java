package io.amqmysql.support;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import org.jspecify.annotations.Nullable;

/** A durable subscriber, which is offline between calls. */
public record Subscriber(
    TestTopic topic, String clientId, String name, @Nullable String selector, boolean noLocal)
    implements Source {
  @Override
  public Broker broker() {
    return topic.broker();
  }

  @Override
  public Receiver receiver(Broker broker, int ackMode) throws JMSException {
    return new Receiver(
        broker.connect(clientId),
        ackMode,
        session -> session.createDurableSubscriber(topic.destination(), name, selector, noLocal));
  }

  public void register() throws JMSException {
    receiver(Session.CLIENT_ACKNOWLEDGE).close();
  }

  public void unsubscribe() throws JMSException {
    try (var connection = broker().connect(clientId)) {
      connection.createSession(false, Session.AUTO_ACKNOWLEDGE).unsubscribe(name);
    }
  }
}
