package io.amqmysql.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.MySqlProcess;
import io.amqmysql.support.MySqlProcess.Flavor;
import io.amqmysql.support.TcpProxy;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that are not set up as MySQL's defaults have it. */
class ServerSettingsTest {
  @AutoClose private static MySqlProcess mysql;

  private Database database;

  @BeforeAll
  static void startServer() throws IOException {
    mysql = MySqlProcess.start(Flavor.MYSQL);
  }

  @BeforeEach
  void resetSettings() throws SQLException {
    mysql
        .server()
        .execute(
            """
            SET GLOBAL sql_mode = DEFAULT, GLOBAL binlog_format = DEFAULT, GLOBAL sync_binlog = 1,
              GLOBAL transaction_isolation = DEFAULT, GLOBAL innodb_flush_log_at_trx_commit = 1
            """);
    database = mysql.server().newDatabase();
  }

  @Test
  void settingsThatCanLoseCommitsAreNamedAtTheStart() throws Exception {
    database.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 2, GLOBAL sync_binlog = 0");
    try (var broker = BrokerConfig.on(database).start()) {
      assertThat(broker.log()).contains("innodb_flush_log_at_trx_commit is 2", "sync_binlog is 0");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"REPEATABLE-READ", "READ-COMMITTED"})
  void aStatementBinaryLogStopsTheStartByName(String isolation) throws Exception {
    database.execute(
        "SET GLOBAL binlog_format = STATEMENT, GLOBAL transaction_isolation = ?", isolation);
    assertThatThrownBy(() -> EmbeddedBroker.start(database).close())
        .hasMessageContaining("binlog_format=STATEMENT");
    assertThat(database.column("SHOW TABLES")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aDeposedBrokersBatchFailsOnANonStrictServer(Wiring wiring) throws Exception {
    database.execute("SET GLOBAL sql_mode = ''");
    try (var proxy = TcpProxy.to(mysql.port());
        var broker =
            wiring.start(
                database, Wiring.readableBy(proxy, database) + "&jdbcCompliantTruncation=false");
        var sender = broker.queue("orders").transactedSender()) {
      sender.send("stale", "also stale", "stale too");
      // Deposing it as the batch passes leaves no heartbeat the time to find out first.
      var deposed = new AtomicBoolean();
      var unused =
          proxy.dropReplyTo(
              request -> {
                if (request.contains("also stale") && !deposed.getAndSet(true)) {
                  Background.start(this::takeOver).join();
                }
                return false;
              });

      assertThatThrownBy(sender::commit).isInstanceOf(JMSException.class);

      assertThat(deposed).isTrue();
      assertThat(database.messageRows()).isZero();
      Wait.until("the broker to stop", broker.service()::isStopped);
    }
  }

  private void takeOver() throws SQLException {
    database.execute("UPDATE amq_message SET owner_token = 42 WHERE destination_id = 0");
  }
}
