package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import io.amqmysql.support.Source;
import io.amqmysql.support.Target;
import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;

class BacklogTest {
  private static final int MESSAGES = 3200;
  private static final String PADDING = "x".repeat(32 * 1024);

  @Test
  void backlogsOfTwiceTheHeapArePagedBackInOrder() throws Exception {
    try (var database = Database.create();
        var broker =
            BrokerConfig.on(database)
                .heap("48m")
                .element(
                    """
                <systemUsage><systemUsage>
                  <memoryUsage><memoryUsage limit="12 mb"/></memoryUsage>
                </systemUsage></systemUsage>
                """)
                .start()) {
      var queue = broker.queue("deep-queue");
      var topic = broker.topic("deep-topic");
      var subscriber = topic.subscribe("away");
      fill(queue);
      fill(topic);
      assertThat(database.messageRows()).isEqualTo(2 * MESSAGES);

      broker.killAndStart();

      empty(queue);
      empty(subscriber);
      Wait.until("the rows to go", () -> database.messageRows() == 0);
    }
  }

  private static void fill(Target target) throws JMSException {
    try (var sender = target.transactedSender()) {
      for (int i = 1; i <= MESSAGES; i++) {
        sender.send(i + PADDING);
        if (i % 20 == 0) {
          sender.commit();
        }
      }
    }
  }

  private static void empty(Source source) throws JMSException {
    // With any store, the broker holds all that a client has prefetched: 1,000 messages by default.
    var clients =
        source
            .broker()
            .withClients(
                factory -> {
                  factory.getPrefetchPolicy().setAll(100);
                  factory.setSendAcksAsync(true);
                });
    try (var receiver = source.receiver(clients, Session.AUTO_ACKNOWLEDGE)) {
      for (int i = 1; i <= MESSAGES; i++) {
        assertThat(Texts.of(receiver.next()).equals(i + PADDING))
            .as("message %d is whole and in its place", i)
            .isTrue();
      }
    }
    assertThat(source.drain()).isEmpty();
  }
}
