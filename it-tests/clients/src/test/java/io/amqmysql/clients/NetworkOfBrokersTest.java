package io.amqmysql.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import io.amqmysql.support.Project;
import io.amqmysql.support.Store;
import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import jakarta.jms.Session;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs conf/network-of-brokers.xml twice, on one database. */
class NetworkOfBrokersTest {
  private static final int ORDERS = 1500;
  private static final int PROGRESS = 100;

  @AutoClose private final Database database = Database.create();

  NetworkOfBrokersTest() throws SQLException {}

  @Test
  void messagesOnTheirWaySurviveTheDeathOfEitherBroker() throws Exception {
    var eastConfig = config("east");
    var westConfig = config("west");
    eastConfig.environment("PEER_URL", "tcp://127.0.0.1:" + westConfig.port("tcp"));
    westConfig.environment("PEER_URL", "tcp://127.0.0.1:" + eastConfig.port("tcp"));
    try (var east = eastConfig.launch();
        var west = westConfig.launch()) {
      east.awaitStarted();
      west.awaitStarted();
      var orders = Texts.numbered("order ", ORDERS);
      try (var sender = east.queue("orders").transactedSender()) {
        sender.send(orders);
        sender.commit();
      }
      assertThat(storedAt("east")).isEqualTo(ORDERS);
      assertThat(storedAt("west")).isZero();

      // A consumer that takes nothing, but whose presence draws the orders west.
      Broker reconnecting =
          () -> "failover:(" + west.url() + ")?maxReconnectDelay=200&jms.prefetchPolicy.all=0";
      try (var unused = reconnecting.queue("orders").receiver(Session.AUTO_ACKNOWLEDGE)) {
        awaitForwarding();
        west.killAndStart();
        awaitForwarding();
        east.killAndStart();
        Wait.until("everything is forwarded", () -> storedAt("east") == 0);
      }

      assertThat(west.queue("orders").receive(ORDERS)).containsExactly(orders);
      Wait.until("no row is left", () -> storedAt("west") == 0);
    }
  }

  private void awaitForwarding() throws SQLException {
    long goal = Math.min(storedAt("west") + PROGRESS, ORDERS);
    Wait.until("orders are on their way", () -> storedAt("west") >= goal);
  }

  private long storedAt(String broker) throws SQLException {
    return database.number("SELECT COUNT(*) FROM " + broker + "_messages");
  }

  private BrokerConfig config(String name) {
    return BrokerConfig.fromFile(Project.file("conf/network-of-brokers.xml"))
        .environment("BROKER_NAME", name)
        .environment("MYSQL_URL", database.url())
        .environment("MYSQL_USER", database.user())
        .environment("MYSQL_PASSWORD", database.password())
        .property("lease.millis", Store.TEST_LEASE_MILLIS);
  }
}
