package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.Background;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Policies;
import io.amqmysql.support.Target;
import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.activemq.command.ActiveMQQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The copies of one send share a commit, and it is confirmed only once they are all stored. */
class FanoutTest extends OnEmbeddedBroker {
  private static final int SENDS = 10;

  private long commits() throws SQLException {
    return database.number("SELECT heartbeat FROM amq_owner") / 2;
  }

  private Refusal refuseFor(String queue) throws SQLException {
    long id = database.number("SELECT id FROM amq_destination WHERE name = ?", queue);
    return Refusal.of(database, "INSERT ON amq_message", "NEW.destination_id = " + id);
  }

  private static void create(EmbeddedBroker broker, List<String> queues) throws Exception {
    for (String queue : queues) {
      broker.service().getDestination(new ActiveMQQueue(queue));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void thirtyCopiesTakeAboutOneCommit(boolean virtual) throws Exception {
    var broker = start();
    var queues = IntStream.range(0, 30).mapToObj(i -> "Consumer." + i + ".VirtualTopic.a").toList();
    create(broker, queues);
    Target address =
        virtual ? broker.topic("VirtualTopic.a") : broker.queue(String.join(",", queues));
    try (var sender = address.sender()) {
      long before = commits();
      for (int sent = 1; sent <= SENDS; sent++) {
        sender.send("m" + sent);
        assertThat(database.messageRows()).isEqualTo(sent * 30L);
      }
      assertThat(commits() - before).isLessThan(5 * SENDS);
    }
    for (String queue : queues) {
      var known = broker.service().getDestination(new ActiveMQQueue(queue));
      assertThat(known.browse()).hasSize(SENDS);
    }
  }

  @Test
  void aRefusedCopyFailsTheSendAndHoldsUpNoOther() throws Exception {
    var broker = start();
    create(broker, List.of("a", "b", "c"));
    try (var refusal = refuseFor("b")) {
      assertThatThrownBy(() -> broker.queue("a,b,c").send("first"))
          .hasMessageContaining("not today");
    }
    Expect.exactly(broker.queue("c"), "first");
    broker.queue("a,b,c").send("second");
    Expect.exactly(broker.queue("a"), "first", "second");
    Expect.exactly(broker.queue("b"), "second");
  }

  /** The queue that puts a send off takes over the reply, and knows nothing of other copies. */
  @ParameterizedTest
  @CsvSource({"c, b", "b, c", "a, b"})
  void oneWhoseSenderCannotBeToldIsSetAside(String narrow, String refusing) throws Exception {
    var broker = start(service -> Policies.add(service, narrow, Policies::narrow));
    create(broker, List.of("a", "b", "c"));
    broker.queue(narrow).send("x".repeat(20_000));
    try (var refusal = refuseFor(refusing)) {
      var sending = Background.start(() -> broker.queue("a,b,c").send("copied"));
      Wait.untilAsserted(
          () ->
              assertThat(database.column("SELECT CONVERT(body USING utf8mb4) FROM amq_set_aside"))
                  .containsExactly("copied"));
      broker.queue(narrow).receive(2);
      sending.finish();
    }
  }

  @Test
  void aCopyIsDeliveredWhileItsSenderWaitsForRoomElsewhere() throws Exception {
    var broker =
        start(
            service -> {
              service.getSystemUsage().getStoreUsage().setLimit(1 << 20);
              Policies.add(service, "c", policy -> policy.setStoreUsageHighWaterMark(5));
            });
    broker.queue("ballast").send("x".repeat(100_000));
    try (var receiver = broker.queue("b").receiver(Session.AUTO_ACKNOWLEDGE)) {
      var sending = Background.start(() -> broker.queue("a,b,c").send("copied"));
      assertThat(Texts.of(receiver.next())).isEqualTo("copied");
      assertThat(sending).isNotDone();
      broker.queue("ballast").drain();
      sending.finish();
    }
    Expect.exactly(broker.queue("c"), "copied");
  }
}
