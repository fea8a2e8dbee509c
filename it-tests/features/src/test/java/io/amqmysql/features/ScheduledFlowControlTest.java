package io.amqmysql.features;

import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULED_DELAY;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULED_REPEAT;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Database;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Policies;
import io.amqmysql.support.Target;
import io.amqmysql.support.Wait;
import jakarta.jms.DeliveryMode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.activemq.broker.region.DestinationInterceptor;
import org.apache.activemq.broker.region.policy.VMPendingQueueMessageStoragePolicy;
import org.apache.activemq.broker.region.virtual.CompositeQueue;
import org.apache.activemq.broker.region.virtual.FilteredDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualTopic;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.store.kahadb.plist.PListStoreImpl;
import org.apache.activemq.usage.TempUsage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A full destination holds back its own scheduled messages, and no others. */
class ScheduledFlowControlTest {
  private static final Map<String, Object> SOON = Map.of(AMQ_SCHEDULED_DELAY, 1L);
  private static final String FILLER = "x".repeat(20_000);

  private static Database database;
  private static EmbeddedBroker broker;

  @BeforeAll
  static void start() throws Exception {
    database = Database.create();
    broker =
        EmbeddedBroker.start(
            database,
            service -> {
              service.setSchedulerSupport(true);
              for (String pattern : List.of("small.>", "Consumer.>")) {
                Policies.add(
                    service,
                    pattern,
                    policy -> {
                      policy.setMemoryLimit(10_000);
                      policy.setPendingQueuePolicy(new VMPendingQueueMessageStoragePolicy());
                    });
              }
              var topics = new VirtualTopic();
              topics.setName("VirtualTopic.>");
              var alias = new CompositeQueue();
              alias.setName("alias");
              alias.setForwardTo(List.of(new ActiveMQQueue("small.aliased")));
              var behindSelector = new FilteredDestination();
              behindSelector.setQueue("modest");
              behindSelector.setSelector("JMSPriority > 0");
              var sieve = new CompositeQueue();
              sieve.setName("sieve");
              sieve.setForwardTo(List.of(new ActiveMQQueue("copy"), behindSelector));
              service.getSystemUsage().getStoreUsage().setLimit(10 << 20);
              Policies.add(service, "modest", policy -> policy.setStoreUsageHighWaterMark(10));
              var virtual = new VirtualDestinationInterceptor();
              virtual.setVirtualDestinations(new VirtualDestination[] {topics, alias, sieve});
              service.setDestinationInterceptors(new DestinationInterceptor[] {virtual});
            });
  }

  @AfterAll
  static void stop() throws Exception {
    broker.close();
    database.close();
  }

  @Test
  void heldJobsFireOnceAndInOrderAsRoomComes() throws Exception {
    var small = broker.queue("small.ordered");
    small.send(FILLER);
    // More than a page of jobs, many of them due in the same millisecond.
    List<String> texts = IntStream.range(0, 520).mapToObj(i -> "job " + i).toList();
    try (var sender = small.transactedSender()) {
      for (String text : texts) {
        sender.send(text, SOON);
      }
      sender.session().commit();
    }

    expectHeld(520);

    var received = small.receive(521);
    assertThat(received.get(0)).isEqualTo(FILLER);
    assertThat(received.subList(1, 521)).isEqualTo(texts);
    Expect.nothing(small);
    expectHeld(0);
  }

  @Test
  void aRepeatingJobStopsAtTheLimitAndOutlivesARestart() throws Exception {
    var small = broker.queue("small.repeated");
    small.send(FILLER, Map.of(AMQ_SCHEDULED_DELAY, 1L, AMQ_SCHEDULED_REPEAT, 2));
    Wait.until("a firing", () -> database.number("SELECT SUM(firings) FROM amq_job") > 0);

    expectHeld(1);
    broker.restart();
    expectHeld(1);

    assertThat(database.number("SELECT firings FROM amq_job")).isEqualTo(1);
    Expect.exactly(small, FILLER, FILLER, FILLER);
  }

  @Test
  void aFullQueueHoldsTheJobsOfItsVirtualTopic() throws Exception {
    expectHeldBy("Consumer.a.VirtualTopic.news", broker.topic("VirtualTopic.news"));
  }

  @Test
  void aFullQueueHoldsTheJobsOfACompositeThatForwardsToIt() throws Exception {
    expectHeldBy("small.aliased", broker.queue("alias"));
  }

  @Test
  void soDoesOneBehindASelectorThatIsAboveItsShareOfTheStore() throws Exception {
    broker.queue("ballast").send("x".repeat(2 << 20));

    broker.queue("sieve").send("first", SOON);
    broker.queue("sieve").send("second", SOON);

    expectHeld(2);
    broker.queue("ballast").drain();
    Expect.exactly(broker.queue("modest"), "first", "second");
    Expect.exactly(broker.queue("copy"), "first", "second");
  }

  @Test
  void aFullTempStoreHoldsOnlyJobsThatAreNotPersistent() throws Exception {
    TempUsage temp = broker.service().getSystemUsage().getTempUsage();
    var queue = broker.queue("fleeting");
    var used = new AtomicLong(temp.getLimit());
    temp.setStore(
        new PListStoreImpl() {
          @Override
          public long size() {
            return used.get();
          }
        });
    try (var sender = queue.sender()) {
      sender.producer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      sender.send("held", SOON);
    }

    expectHeld(1);
    used.set(0);
    Expect.exactly(queue, "held");
  }

  private static void expectHeldBy(String queue, Target address) throws Exception {
    var full = broker.queue(queue);
    full.send(FILLER);

    address.send("held", SOON);

    expectHeld(1);
    Expect.exactly(full, FILLER, "held");
  }

  /** A later job that arrives shows that the scheduler has been past the others. */
  private static void expectHeld(int jobs) throws Exception {
    var free = broker.queue("free");
    free.send("unhindered", Map.of(AMQ_SCHEDULED_DELAY, 20L));
    Expect.exactly(free, "unhindered");
    assertThat(database.number("SELECT COUNT(*) FROM amq_job")).isEqualTo(jobs);
  }
}
