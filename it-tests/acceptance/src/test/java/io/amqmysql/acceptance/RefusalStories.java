package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Subscriber;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** Clients that break the rules for durable subscriptions. */
final class RefusalStories extends Chapter {
  private interface Attempt {
    void isRefused(Subscriber subscriber) throws Exception;
  }

  RefusalStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add(
            "no client id is refused, and changes nothing",
            () -> story("anonymous", this::noClientId))
        .add(
            "a client id used twice is refused, and changes nothing",
            () -> story("twin", this::clientIdTwice))
        .add(
            "a subscription in use is refused, and changes nothing",
            () -> story("busy", this::inUse));
  }

  private Executable story(String name, Attempt attempt) throws Exception {
    var topic = broker.topic(name);
    var subscriber = topic.subscribe(name);
    topic.send("waiting");
    var stored = subscriptionsOf(name);
    assertThat(stored).hasSize(1);
    attempt.isRefused(subscriber);
    return () -> {
      attempt.isRefused(subscriber);
      assertThat(subscriptionsOf(name)).isEqualTo(stored);
      rows.are(name, "waiting");
      assertThat(subscriber.drain()).containsExactly("waiting");
      rows.go(name);
    };
  }

  private List<Map<String, String>> subscriptionsOf(String topic) throws SQLException {
    return database.rows("SELECT * FROM amq_subscribers WHERE topic = ?", topic);
  }

  private void noClientId(Subscriber subscriber) throws JMSException {
    try (var connection = broker.connect()) {
      var session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      assertThatThrownBy(
              () ->
                  session.createDurableSubscriber(
                      subscriber.topic().destination(), subscriber.name()))
          .isInstanceOf(JMSException.class)
          .hasMessageContaining("without specifying a unique clientID");
    }
  }

  private void clientIdTwice(Subscriber subscriber) throws JMSException {
    try (var first = broker.connect(subscriber.clientId())) {
      assertThatThrownBy(
              () -> subscriber.topic().subscribe(first.getClientID(), "other = 'selector'"))
          .isInstanceOf(JMSException.class)
          .hasMessageContaining("already connected");
    }
  }

  private void inUse(Subscriber subscriber) throws JMSException {
    try (var receiver = subscriber.receiver(Session.CLIENT_ACKNOWLEDGE)) {
      var session = receiver.session();
      assertThatThrownBy(
              () ->
                  session.createDurableSubscriber(
                      subscriber.topic().destination(),
                      subscriber.name(),
                      "other = 'selector'",
                      false))
          .isInstanceOf(JMSException.class)
          .hasMessageContaining("Durable consumer is in use");
      assertThatThrownBy(() -> session.unsubscribe(subscriber.name()))
          .isInstanceOf(JMSException.class)
          .hasMessageContaining("Durable consumer is in use");
    }
  }
}
