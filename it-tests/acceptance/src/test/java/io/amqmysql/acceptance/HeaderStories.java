package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Wait;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** What a message carries besides its body. */
final class HeaderStories extends Chapter {
  private static final long HOUR_MILLIS = 3_600_000;

  HeaderStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add("headers and properties survive, and SQL can read them", this::headers)
        .add("a prioritized queue recovers the most urgent first", this::priorities)
        .add("priority and time to live survive for a subscriber", this::subscriber)
        .add("an expired message is not delivered, and its row goes", this::expiry);
  }

  private Executable headers() throws Exception {
    var queue = broker.queue("headed");
    Message sent;
    try (var sender = queue.sender()) {
      sent = sender.session().createTextMessage("body");
      sent.setJMSCorrelationID("request 7");
      sent.setJMSType("invoice");
      sent.setJMSReplyTo(broker.queue("replies").destination());
      sent.setStringProperty("city", "北京");
      sent.setLongProperty("cents", 1999);
      sender.producer().send(sent, DeliveryMode.PERSISTENT, 7, HOUR_MILLIS);
    }
    return () -> {
      var row =
          database
              .rows(
                  """
          SELECT *, JSON_UNQUOTE(JSON_EXTRACT(properties, '$.city')) AS city,
            ROUND(TIMESTAMPDIFF(SECOND, sent_at, expires_at) / 60) AS minutes_to_live
          FROM amq_messages WHERE destination = 'headed'
          """)
              .get(0);
      assertThat(row)
          .containsEntry("message_id", sent.getJMSMessageID())
          .containsEntry("correlation_id", "request 7")
          .containsEntry("type", "invoice")
          .containsEntry("priority", "7")
          .containsEntry("city", "北京")
          .containsEntry("minutes_to_live", "60");
      assertThat(row.get("headers")).contains("replies");

      var received = queue.drainMessages();
      assertThat(received).hasSize(1);
      assertThat(headersOf(received.get(0))).isEqualTo(headersOf(sent));
      rows.go("headed");
    };
  }

  private static List<Object> headersOf(Message message) throws JMSException {
    return List.of(
        message.getJMSMessageID(),
        message.getJMSCorrelationID(),
        message.getJMSType(),
        message.getJMSReplyTo(),
        message.getJMSPriority(),
        message.getJMSTimestamp(),
        message.getJMSExpiration(),
        message.getObjectProperty("city"),
        message.getObjectProperty("cents"));
  }

  private Executable priorities() throws Exception {
    var queue = broker.queue("prioritized");
    queue.send("low", 1, 0);
    queue.send("urgent 1", 9, 0);
    queue.send("normal", 4, 0);
    queue.send("urgent 2", 9, 0);
    return () -> {
      rows.are("prioritized", "low", "urgent 1", "normal", "urgent 2");
      assertThat(queue.drain()).containsExactly("urgent 1", "urgent 2", "normal", "low");
      rows.go("prioritized");
    };
  }

  private Executable subscriber() throws Exception {
    var topic = broker.topic("offers");
    var subscriber = topic.subscribe("buyer");
    topic.send("offer", 8, HOUR_MILLIS);
    return () -> {
      rows.are("offers", "offer");
      var offer = subscriber.drainMessages().get(0);
      assertThat(offer.getJMSPriority()).isEqualTo(8);
      assertThat(offer.getJMSExpiration()).isEqualTo(offer.getJMSTimestamp() + HOUR_MILLIS);
      rows.go("offers");
    };
  }

  private Executable expiry() throws Exception {
    var queue = broker.queue("perishable");
    queue.send("milk", 4, 2000);
    long expired = System.currentTimeMillis() + 2000;
    queue.send("salt");
    return () -> {
      Wait.until("the milk to expire", () -> System.currentTimeMillis() > expired);
      assertThat(queue.drain()).containsExactly("salt");
      rows.go("perishable");
      assertThat(broker.queue("ActiveMQ.DLQ").receive(1)).containsExactly("milk");
      rows.go("ActiveMQ.DLQ");
    };
  }
}
