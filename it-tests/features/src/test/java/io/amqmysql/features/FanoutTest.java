package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.Background;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.DestinationFilter;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.usage.MemoryUsage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A virtual topic's copies share a commit, and a send is confirmed only once they are stored. */
class FanoutTest extends OnEmbeddedBroker {
  private static final int SENDS = 10;
  private static final String TOPIC = "VirtualTopic.news";

  private long commits() throws SQLException {
    return database.number("SELECT heartbeat FROM amq_owner") / 2;
  }

  private Refusal refuseFor(String queue) throws SQLException {
    long id = database.number("SELECT id FROM amq_destination WHERE name = ?", queue);
    return Refusal.of(database, "INSERT ON amq_message", "NEW.destination_id = " + id);
  }

  private static List<String> create(EmbeddedBroker broker, int queues) throws Exception {
    var names = IntStream.range(0, queues).mapToObj(i -> "Consumer." + i + "." + TOPIC).toList();
    for (String name : names) {
      broker.service().getDestination(new ActiveMQQueue(name));
    }
    return names;
  }

  /** Until the returned action, the destination puts sends off. */
  private static Runnable fill(Destination destination) {
    MemoryUsage memory = destination.getMemoryUsage();
    memory.setLimit(100_000);
    memory.increaseUsage(100_000);
    return () -> memory.decreaseUsage(100_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 30})
  void theCopiesTakeOneCommit(int count) throws Exception {
    var broker = start();
    List<String> queues = create(broker, count);
    try (var sender = broker.topic(TOPIC).sender()) {
      sender.send("first");
      long before = commits();
      for (int sent = 1; sent <= SENDS; sent++) {
        sender.send("m" + sent);
        assertThat(database.messageRows()).isEqualTo((sent + 1L) * count);
      }
      assertThat(commits() - before).isLessThan(5 * SENDS / 2);
    }
    for (String queue : queues) {
      assertThat(broker.service().getDestination(new ActiveMQQueue(queue)).browse())
          .hasSize(SENDS + 1);
    }
  }

  @Test
  void aRefusedCopyFailsTheSendAndHoldsUpNoOther() throws Exception {
    var broker = start();
    List<String> queues = create(broker, 3);
    try (var refusal = refuseFor(queues.get(1))) {
      assertThatThrownBy(() -> broker.topic(TOPIC).send("first")).hasMessageContaining("not today");
    }
    Expect.exactly(broker.queue(queues.get(2)), "first");
    broker.topic(TOPIC).send("second");
    Expect.exactly(broker.queue(queues.get(0)), "first", "second");
    Expect.exactly(broker.queue(queues.get(1)), "second");
  }

  /** Whoever puts a send off takes over the reply, and knows nothing of other copies. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void oneWhoseSenderCannotBeToldIsSetAside(int full) throws Exception {
    var broker = start();
    List<String> queues = create(broker, 2);
    Runnable free = fill(broker.service().getDestination(new ActiveMQQueue(queues.get(full))));
    try (var refusal = refuseFor(queues.get(1 - full))) {
      var sending = Background.start(() -> broker.topic(TOPIC).send("copied"));
      Wait.untilAsserted(
          () ->
              assertThat(database.column("SELECT CONVERT(body USING utf8mb4) FROM amq_set_aside"))
                  .containsExactly("copied"));
      free.run();
      sending.finish();
    }
  }

  @Test
  void aTopicThatPutsTheSendOffCannotConfirmItBeforeTheCopies() throws Exception {
    var broker = start();
    create(broker, 3);
    Destination topic = broker.service().getDestination(broker.topic(TOPIC).destination());
    Runnable free = fill(topic);
    Background sending;
    try (var full =
        Refusal.of(
            database,
            "INSERT ON amq_message",
            "NEW.destination_id > 0",
            "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full'")) {
      sending = Background.start(() -> broker.topic(TOPIC).send("copied"));
      full.awaitMet();
      free.run();
      for (int retry = 0; retry < 6; retry++) {
        full.awaitMetAgain();
      }
      assertThat(topic.getDestinationStatistics().getEnqueues().getCount()).isZero();
      assertThat(sending).isNotDone();
    }
    sending.finish();
    assertThat(database.messageRows()).isEqualTo(3);
  }

  @Test
  void aCopyIsDeliveredWhileItsSenderWaitsForRoomElsewhere() throws Exception {
    var broker = start();
    create(broker, 2);
    broker.service().getSystemUsage().getStoreUsage().setLimit(1 << 20);
    broker.queue("ballast").send("x".repeat(100_000));
    // The topic takes its queues in the order of this set.
    List<Destination> inOrder =
        List.copyOf(
            broker.service().getBroker().getDestinations(new ActiveMQQueue("Consumer.*." + TOPIC)));
    ((BaseDestination) ((DestinationFilter) inOrder.get(1)).getNext())
        .setStoreUsageHighWaterMark(5);
    try (var receiver = broker.queue(inOrder.get(0).getName()).receiver(Session.AUTO_ACKNOWLEDGE)) {
      var sending = Background.start(() -> broker.topic(TOPIC).send("copied"));
      assertThat(Texts.of(receiver.next())).isEqualTo("copied");
      assertThat(sending).isNotDone();
      broker.queue("ballast").drain();
      sending.finish();
    }
    Expect.exactly(broker.queue(inOrder.get(1).getName()), "copied");
  }
}
