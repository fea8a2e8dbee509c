package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.Background;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Target;
import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.DestinationFilter;
import org.apache.activemq.broker.region.DestinationInterceptor;
import org.apache.activemq.broker.region.virtual.CompositeQueue;
import org.apache.activemq.broker.region.virtual.VirtualDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualTopic;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.usage.MemoryUsage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A send's copies share a commit, and it is confirmed only once they are all stored. */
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

  private static String nameOf(int consumer) {
    return "Consumer." + consumer + "." + TOPIC;
  }

  private static List<String> create(EmbeddedBroker broker, int queues) throws Exception {
    var names = IntStream.range(0, queues).mapToObj(FanoutTest::nameOf).toList();
    for (String name : names) {
      queue(broker, name);
    }
    return names;
  }

  private static Destination queue(EmbeddedBroker broker, String name) throws Exception {
    return broker.service().getDestination(new ActiveMQQueue(name));
  }

  private static Target address(EmbeddedBroker broker, List<String> queues, boolean virtual) {
    return virtual ? broker.topic(TOPIC) : broker.queue(String.join(",", queues));
  }

  private static void awaitPutOff(EmbeddedBroker broker, List<String> queues) {
    for (String name : queues) {
      Wait.until(
          "a copy is put off",
          () -> queue(broker, name).getDestinationStatistics().getBlockedSends().getCount() > 0);
    }
  }

  /** Until the returned action, the destination puts sends off. */
  private static Runnable fill(Destination destination) {
    MemoryUsage memory = destination.getMemoryUsage();
    memory.setLimit(100_000);
    memory.increaseUsage(100_000);
    return () -> memory.decreaseUsage(100_000);
  }

  @ParameterizedTest
  @CsvSource({"3, true", "30, true", "30, false"})
  void theCopiesTakeOneCommit(int count, boolean virtual) throws Exception {
    var broker = start();
    List<String> queues = create(broker, count);
    try (var sender = address(broker, queues, virtual).sender()) {
      sender.send("first");
      long before = commits();
      for (int sent = 1; sent <= SENDS; sent++) {
        sender.send("m" + sent);
        assertThat(database.messageRows()).isEqualTo((sent + 1L) * count);
      }
      assertThat(commits() - before).isLessThan(5 * SENDS / 2);
    }
    for (String queue : queues) {
      assertThat(queue(broker, queue).browse()).hasSize(SENDS + 1);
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

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void soDoesOneBesideACopyThatIsPutOff(int full) throws Exception {
    var broker = start();
    List<String> queues = create(broker, 2);
    fill(queue(broker, queues.get(full)));
    try (var refusal = refuseFor(queues.get(1 - full))) {
      assertThatThrownBy(() -> broker.topic(TOPIC).send("copied"))
          .hasMessageContaining("not today");
    }
  }

  /** The composite queue "forwarded" sends to these. */
  private EmbeddedBroker startForwarding(boolean concurrently, ActiveMQDestination... targets)
      throws Exception {
    var composite = new CompositeQueue();
    composite.setName("forwarded");
    composite.setForwardTo(List.of(targets));
    composite.setConcurrentSend(concurrently);
    var topics = new VirtualTopic();
    topics.setName("VirtualTopic.>");
    topics.setConcurrentSend(concurrently);
    var virtual = new VirtualDestinationInterceptor();
    virtual.setVirtualDestinations(new VirtualDestination[] {composite, topics});
    return start(
        service -> service.setDestinationInterceptors(new DestinationInterceptor[] {virtual}));
  }

  @ParameterizedTest
  @CsvSource({"topic, false", "topic, true", "forwarded, false", "forwarded, true", "list, false"})
  void aSendThatTwoQueuesPutOffIsConfirmedByTheLast(String route, boolean concurrently)
      throws Exception {
    var broker =
        startForwarding(concurrently, new ActiveMQQueue(nameOf(0)), new ActiveMQQueue(nameOf(1)));
    List<String> queues = create(broker, 2);
    Runnable freeOne = fill(queue(broker, queues.get(0)));
    Runnable freeOther = fill(queue(broker, queues.get(1)));
    Target address =
        route.equals("forwarded")
            ? broker.queue(route)
            : address(broker, queues, route.equals("topic"));
    try (var sender = address.sender()) {
      var sending = Background.start(() -> sender.send("copied"));
      awaitPutOff(broker, queues);
      freeOne.run();
      Expect.exactly(broker.queue(queues.get(0)), "copied");
      assertThat(sending).isNotDone();
      freeOther.run();
      sending.finish();
    }
    assertThat(database.bodiesIn(queues.get(1))).containsExactly("copied");
  }

  @Test
  void orByTheLastThatIsLeft() throws Exception {
    var broker = start();
    List<String> queues = create(broker, 2);
    Runnable freeOne = fill(queue(broker, queues.get(0)));
    fill(queue(broker, queues.get(1)));
    var sending = Background.start(() -> broker.topic(TOPIC).send("copied"));
    awaitPutOff(broker, queues);
    broker.service().removeDestination(new ActiveMQQueue(queues.get(1)));
    freeOne.run();
    sending.finish();
    assertThat(database.bodiesIn(queues.get(0))).containsExactly("copied");
  }

  @Test
  void andFailsIfOneGivesUp() throws Exception {
    var broker = start(service -> service.getSystemUsage().setSendFailIfNoSpaceAfterTimeout(1_500));
    List<String> queues = create(broker, 2);
    Runnable freeOne = fill(queue(broker, queues.get(0)));
    fill(queue(broker, queues.get(1)));
    var sending = Background.start(() -> broker.topic(TOPIC).send("copied"));
    awaitPutOff(broker, queues);
    freeOne.run();
    assertThatThrownBy(sending::finish).hasStackTraceContaining("Wait Timeout");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aQueueThatASendReachesTwiceGetsItOnce(boolean full) throws Exception {
    var broker = startForwarding(false, new ActiveMQQueue(nameOf(0)), new ActiveMQTopic(TOPIC));
    Destination queue = queue(broker, nameOf(0));
    Runnable free = full ? fill(queue) : () -> {};
    var sending = Background.start(() -> broker.queue("forwarded").send("once"));
    Wait.until(
        "both copies",
        () -> !full || queue.getDestinationStatistics().getBlockedSends().getCount() == 2);
    free.run();
    sending.finish();
    assertThat(database.bodiesIn(nameOf(0))).containsExactly("once");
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
