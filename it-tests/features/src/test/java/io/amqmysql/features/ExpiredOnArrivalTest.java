package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.Background;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Policies;
import io.amqmysql.support.Wait;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerPluginSupport;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.command.Message;
import org.junit.jupiter.api.Test;

/** The broker never stores such a message, so its dead letter is all that there is of it. */
class ExpiredOnArrivalTest extends OnEmbeddedBroker {
  private static final String SET_ASIDE = "SELECT CONVERT(body USING utf8mb4) FROM amq_set_aside";

  private EmbeddedBroker startLate(int maxDestinations) throws Exception {
    var late =
        new BrokerPluginSupport() {
          @Override
          public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
            message.setExpiration(message.getOriginalDestination() == null ? 1 : 0);
            super.send(exchange, message);
          }
        };
    return start(
        service -> {
          service.setAdvisorySupport(false);
          service.setPlugins(new BrokerPlugin[] {late});
          Policies.forAll(service).setMaxDestinations(maxDestinations);
        });
  }

  @Test
  void itIsSetAsideIfMySqlRefusesItsDeadLetter() throws Exception {
    var broker = startLate(-1);
    try (var refusal = Refusal.of(database, "INSERT ON amq_message", "NEW.body = 'late'")) {
      broker.queue("a").send("late", "buried");
    }
    assertThat(database.column(SET_ASIDE)).containsExactly("late");
    assertThat(database.column("SELECT reason FROM amq_set_aside").get(0)).contains("not today");
    Expect.exactly(broker.queue("ActiveMQ.DLQ"), "buried");
  }

  @Test
  void andIfTheBrokerDoes() throws Exception {
    startLate(1).queue("a").send("late");
    assertThat(database.column(SET_ASIDE)).containsExactly("late");
  }

  @Test
  void itIsNotConfirmedIfThatFailsToo() throws Exception {
    var broker = startLate(1);
    try (var refusal = Refusal.of(database, "INSERT ON amq_set_aside", "TRUE")) {
      assertThatThrownBy(() -> broker.queue("a").send("late")).hasMessageContaining("not today");
    }
  }

  @Test
  void theSameHoldsForOneThatExpiresUnderFlowControl() throws Exception {
    var broker =
        start(
            service -> {
              PolicyEntry policy = Policies.forAll(service);
              Policies.narrow(policy);
              policy.setMaxDestinations(1);
              service.setAdvisorySupport(false);
            });
    var queue = broker.queue("a");
    queue.send("x".repeat(20_000));
    var statistics =
        broker.service().getDestination(queue.destination()).getDestinationStatistics();
    var sending = Background.start(() -> queue.send("late", 4, 500));
    Wait.until(
        "the send is put off",
        () -> statistics.getBlockedSends().getCount() > 0 || sending.isDone());
    long expired = System.currentTimeMillis() + 500;
    Wait.until("its expiry", () -> System.currentTimeMillis() > expired);
    queue.receive(1);
    sending.finish();
    assertThat(database.column(SET_ASIDE)).containsExactly("late");
  }

  @Test
  void aDeposedBrokerDoesNotConfirmIt() throws Exception {
    var confirmed = new CompletableFuture<Boolean>();
    var late =
        new BrokerPluginSupport() {
          @Override
          public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
            if (!message.isPersistent() || message.getOriginalDestination() != null) {
              super.send(exchange, message);
              return;
            }
            message.setExpiration(1);
            database.execute(
                "UPDATE amq_message SET owner_token = 1, batch = batch + 10 WHERE destination_id = 0");
            try {
              super.send(exchange, message);
              confirmed.complete(true);
            } finally {
              confirmed.complete(false);
            }
          }
        };
    try (var broker =
        EmbeddedBroker.start(database, service -> service.setPlugins(new BrokerPlugin[] {late}))) {
      var unused = Background.start(() -> broker.queue("a").send("late"));
      assertThat(confirmed.get()).isFalse();
    }
  }
}
