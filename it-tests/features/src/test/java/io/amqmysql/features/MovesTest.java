package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.Background;
import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Growth;
import io.amqmysql.support.Policies;
import io.amqmysql.support.TcpProxy;
import io.amqmysql.support.TestTopic;
import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import io.amqmysql.support.Wiring;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerPluginSupport;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ConsumerBrokerExchange;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.jmx.QueueViewMBean;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.policy.ConstantPendingMessageLimitStrategy;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.security.SecurityContext;
import org.apache.activemq.usage.SystemUsage;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves that share commits leave no message in neither queue, and are stored when they return. */
class MovesTest {
  private static final int MESSAGES = 300;
  private static final List<String> ALL = List.of(Texts.numbered("m", MESSAGES));
  private static final String SOME =
      "NEW.destination_id > 0 AND NEW.body IN ('m77', 'm78', 'm200')";

  @AutoClose private final Database database = Database.create();

  @AutoClose
  private final TcpProxy proxy = TcpProxy.to(database.server().port(), Duration.ofMillis(3));

  MovesTest() throws SQLException {}

  private EmbeddedBroker start() throws Exception {
    return EmbeddedBroker.start(
        service -> {
          service.setUseJmx(true);
          service.setPersistenceAdapter(
              Wiring.URL.adapter(database, database.urlVia(proxy.port())));
        });
  }

  @Test
  void whatAnOperationHasDoneIsStoredWhenItReturns() throws Exception {
    try (var broker = start()) {
      Growth.fill(broker.queue("a"), MESSAGES, number -> Map.of());
      Queues.view(broker.service(), "a").moveMatchingMessagesTo("TRUE", "b");
      assertThat(database.bodiesIn("a")).isEmpty();
      assertThat(database.bodiesIn("b")).isEqualTo(ALL);
      Queues.view(broker.service(), "b").copyMatchingMessagesTo("TRUE", "c");
      assertThat(database.bodiesIn("c")).isEqualTo(ALL);
      Queues.view(broker.service(), "b").purge();
      assertThat(database.bodiesIn("b")).isEmpty();
      assertThat(broker.queue("c").browse()).isEqualTo(ALL);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"m77", "m" + MESSAGES})
  void aRangeOfAcksIsStoredWhenItIsConfirmedThoughMySqlRefusedOne(String text) throws Exception {
    try (var broker = start()) {
      Growth.fill(broker.queue("a"), MESSAGES, number -> Map.of());
      try (var receiver =
          broker
              .queue("a")
              .receiver(
                  broker.withClients(factory -> factory.getPrefetchPolicy().setAll(100)),
                  Session.CLIENT_ACKNOWLEDGE)) {
        Message first = receiver.take(MESSAGES).get(0);
        Background acking;
        try (var refusal =
            Refusal.of(database, "DELETE ON amq_message", "OLD.body = '" + text + "'")) {
          acking = Background.start(first::acknowledge);
          refusal.awaitMet();
          Wait.until("the others", () -> database.bodiesIn("a").equals(List.of(text)));
          for (int retry = 0; retry < 4; retry++) {
            refusal.awaitMetAgain();
          }
          assertThat(acking).isNotDone();
        }
        acking.finish();
        assertThat(database.bodiesIn("a")).isEmpty();
      }
    }
  }

  @Test
  void aMoveThatIsRefusedInPartSaysSoAndKeepsTheRest() throws Exception {
    try (var broker = start()) {
      Growth.fill(broker.queue("a"), MESSAGES, number -> Map.of());
      QueueViewMBean view = Queues.view(broker.service(), "a");
      try (var refusal = Refusal.of(database, "INSERT ON amq_message", SOME)) {
        assertThatThrownBy(() -> view.moveMatchingMessagesTo("TRUE", "b"))
            .hasMessageContaining("not today");
      }
      broker.restart();
      List<String> left = broker.queue("a").drain();
      assertThat(left).contains("m77", "m200");
      assertThat(Stream.concat(left.stream(), broker.queue("b").browse().stream()))
          .containsExactlyInAnyOrderElementsOf(ALL);
    }
  }

  @Test
  void anExpiredMessageWhoseDeadLetterIsRefusedStaysStored() throws Exception {
    try (var broker = start()) {
      Queues.fillWithExpired(broker.queue("a"), MESSAGES);
      broker.queue("a").send("live");
      try (var refusal = Refusal.of(database, "INSERT ON amq_message", SOME)) {
        assertThat(broker.queue("a").receive(1)).containsExactly("live");
        Wait.untilAsserted(
            () -> assertThat(database.bodiesIn("a")).containsExactly("m77", "m78", "m200"));
      }
      broker.restart();
      assertThat(broker.queue("a").drain()).isEmpty();
      Wait.untilAsserted(
          () ->
              assertThat(broker.queue("ActiveMQ.DLQ").browse())
                  .containsExactlyInAnyOrderElementsOf(ALL));
    }
  }

  /** The broker makes the one dead letter for whichever subscriber it comes to first. */
  @ParameterizedTest
  @CsvSource({"TRUE, FALSE", "FALSE, TRUE"})
  void soDoesATopicsThoughOnlyOneSubscriberIsOwedIt(String first, String second) throws Exception {
    try (var broker = start()) {
      TestTopic prices = broker.topic("prices");
      prices.subscribe("first", first);
      prices.subscribe("second", second);
      Queues.fillWithExpired(prices, 3);
      try (var refusal = Refusal.of(database, "INSERT ON amq_message", "NEW.body = 'm2'")) {
        broker.service().getDestination(prices.destination()).browse();
        refusal.awaitMet();
        broker.restart();
      }
      assertThat(database.bodiesIn("prices")).containsExactly("m2");
      assertThat(database.bodiesIn("ActiveMQ.DLQ")).containsExactly("m1", "m3");
    }
  }

  /** Between a dead letter and its ack, the broker discards an advisory that it has no room for. */
  @Test
  void andOneWhoseAdvisoryEvictsAnother() throws Exception {
    var limit = new ConstantPendingMessageLimitStrategy();
    limit.setLimit(1);
    try (var broker =
            EmbeddedBroker.start(
                database,
                service -> {
                  service.setAdvisorySupport(true);
                  Policies.forAll(service).setPendingMessageLimitStrategy(limit);
                });
        var slow = broker.connect()) {
      slow.createSession(false, Session.CLIENT_ACKNOWLEDGE)
          .createConsumer(
              broker.topic("ActiveMQ.Advisory.Expired.>?consumer.prefetchSize=1").destination());
      Queues.fillWithExpired(broker.queue("a"), MESSAGES);
      broker.queue("a").send("live");
      try (var refusal = Refusal.of(database, "INSERT ON amq_message", SOME)) {
        assertThat(broker.queue("a").receive(1)).containsExactly("live");
        Wait.until("the others", () -> database.messageRowsIn("ActiveMQ.DLQ") == MESSAGES - 3);
        Wait.untilAsserted(
            () -> assertThat(database.bodiesIn("a")).containsExactly("m77", "m78", "m200"));
      }
    }
  }

  @Test
  void aMessageWhoseDeadLetterTheBrokerItselfFailsStaysStored() throws Exception {
    try (var broker = start()) {
      broker.queue("a").send("poison");
      SystemUsage usage = broker.service().getSystemUsage();
      usage.setSendFailIfNoSpace(true);
      usage.getStoreUsage().setLimit(1);
      Poison.rejectNext(broker.queue("a"));
      broker.restart();
      Expect.exactly(broker.queue("a"), "poison");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "maxDestinations, true",
    "maxDestinations, false",
    "plugin, true",
    "plugin, false",
    "trusted client, true"
  })
  void soDoesOneWhoseDeadLetterFailsBy(String cause, boolean clientSaysWhy) throws Exception {
    var plugin =
        new BrokerPluginSupport() {
          @Override
          public void addConnection(ConnectionContext context, ConnectionInfo info)
              throws Exception {
            if (cause.equals("trusted client")) {
              context.setSecurityContext(SecurityContext.BROKER_SECURITY_CONTEXT);
            }
            super.addConnection(context, info);
          }

          /** STOMP's NACK and AMQP's rejection give no cause. */
          @Override
          public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack)
              throws Exception {
            ack.setPoisonCause(clientSaysWhy ? ack.getPoisonCause() : null);
            super.acknowledge(exchange, ack);
          }

          @Override
          public void send(
              ProducerBrokerExchange exchange, org.apache.activemq.command.Message message)
              throws Exception {
            if (cause.equals("plugin") && message.getOriginalDestination() != null) {
              throw new SecurityException("not here");
            }
            super.send(exchange, message);
          }
        };
    try (var broker =
        EmbeddedBroker.start(
            database,
            service -> {
              service.setPlugins(new BrokerPlugin[] {plugin});
              Policies.forAll(service).setMaxDestinations(cause.equals("maxDestinations") ? 1 : -1);
            })) {
      try (var sender = broker.queue("a").transactedSender()) {
        sender.send("poison");
        sender.commit();
      }
      try (var refusal = Refusal.of(database, "INSERT ON amq_message", "NEW.destination_id > 0")) {
        Poison.rejectNext(broker.queue("a"));
        broker.restart();
      }
      Expect.exactly(broker.queue("a"), "poison");
    }
  }

  /** The broker could never make its dead letter. */
  @Test
  void oneWhosePropertiesItCannotReadIsSetAside() throws Exception {
    var garbling =
        new BrokerPluginSupport() {
          @Override
          public void send(
              ProducerBrokerExchange exchange, org.apache.activemq.command.Message message)
              throws Exception {
            message.clearProperties();
            message.setMarshalledProperties(
                new ByteSequence(new byte[] {0, 0, 0, 1, 0, 1, 'a', 99}));
            super.send(exchange, message);
          }
        };
    try (var broker =
        EmbeddedBroker.start(
            database, service -> service.setPlugins(new BrokerPlugin[] {garbling}))) {
      Queues.fillWithExpired(broker.queue("a"), 1);
      broker.service().getDestination(new ActiveMQQueue("a")).browse();
      Wait.until("its ack", () -> database.messageRows() == 0);
      assertThat(database.column("SELECT CONVERT(body USING utf8mb4) FROM amq_set_aside"))
          .containsExactly("m1");
    }
  }

  /** By then the broker's timer has gone, without which it can make no dead-letter queue. */
  @Test
  void soDoesOneThatExpiresWhileTheBrokerStops() throws Exception {
    var browsing =
        new BrokerPluginSupport() {
          @Override
          public void stop() throws Exception {
            getDestinations(new ActiveMQQueue("a")).forEach(Destination::browse);
            super.stop();
          }
        };
    try (var broker =
        EmbeddedBroker.start(
            database, service -> service.setPlugins(new BrokerPlugin[] {browsing}))) {
      Queues.fillWithExpired(broker.queue("a"), 1);
      broker.restart();
      assertThat(broker.queue("a").drain()).isEmpty();
      assertThat(broker.queue("ActiveMQ.DLQ").drain()).containsExactly("m1");
    }
  }

  /** The copies wait for room, while acks can still commit. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKillLeavesEachMessageSomewhere(boolean expiry) throws Exception {
    try (var broker = BrokerConfig.on(database).jmx().start()) {
      String to = expiry ? "ActiveMQ.DLQ" : "b";
      if (expiry) {
        Queues.fillWithExpired(broker.queue("a"), MESSAGES);
      } else {
        Growth.fill(broker.queue("a"), MESSAGES, number -> Map.of());
      }
      try (var full =
          Refusal.of(
              database,
              "INSERT ON amq_message",
              SOME,
              "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full'")) {
        QueueViewMBean view = broker.jmx().queue("a");
        var moving =
            Background.start(
                expiry ? broker.queue("a")::drain : () -> view.moveMatchingMessagesTo("TRUE", to));
        full.awaitMet();
        Wait.until(
            "the acks of what was copied", () -> database.messageRowsIn("a") <= MESSAGES - 76);
        broker.kill();
        var unused = moving.exceptionally(cut -> null).join();
      }
      assertThat(database.bodiesIn(to)).isEqualTo(ALL.subList(0, 76));
      assertThat(database.bodiesIn("a")).isEqualTo(ALL.subList(76, MESSAGES));
    }
  }
}
