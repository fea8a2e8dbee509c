package io.amqmysql.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.faults.torture.BrokerPair;
import io.amqmysql.faults.torture.Meddler;
import io.amqmysql.faults.torture.StoreUnderTest;
import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import io.amqmysql.support.MySqlProcess;
import io.amqmysql.support.MySqlProcess.Flavor;
import io.amqmysql.support.Store;
import io.amqmysql.support.Wait;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.activemq.ScheduledMessage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Brokers and MySQL in three time zones, while the database's clock jumps by months. */
@Tag("slow")
class TimeZoneTest {
  private static final Instant SPRING = Instant.parse("2030-03-31T01:00:00Z");
  private static final Instant AUTUMN = Instant.parse("2030-10-27T01:00:00Z");
  private static final long HOUR_MILLIS = 3_600_000;

  @AutoClose private final MySqlProcess mysql = MySqlProcess.start(Flavor.MYSQL);
  private final Database database = mysql.server().newDatabase();

  TimeZoneTest() throws IOException, SQLException {}

  @Test
  void daylightSavingDeposesNobodyAndShiftsNoTime() throws Exception {
    useZoneWithDaylightSaving();
    // The server runs init_connect only for accounts that do not administer it.
    var store = Store.mysql(database).as(database.newAccount("ALL"));
    try (var pair =
        new BrokerPair(in("Pacific/Kiritimati", store), in("America/St_Johns", store))) {
      var master = pair.master();
      var standby = pair.other(master);
      standby.awaitLog(LogLines.STANDBY);
      long sent = System.currentTimeMillis();
      pair.queue("expiring").send("in an hour", 4, HOUR_MILLIS);
      pair.queue("hourly")
          .send("in an hour", Map.of(ScheduledMessage.AMQ_SCHEDULED_DELAY, HOUR_MILLIS));

      for (var change : List.of(SPRING, AUTUMN)) {
        for (var time : List.of(change.minusSeconds(1), change.plusSeconds(1))) {
          setClock(time);
          long heartbeat = heartbeat();
          Wait.until("more than a lease of heartbeats", () -> heartbeat() > heartbeat + 14);
          assertThat(pair.master()).isSameAs(master);
        }
      }
      long scheduled = System.currentTimeMillis();
      pair.queue("soon").send("in 3 s", Map.of(ScheduledMessage.AMQ_SCHEDULED_DELAY, 3000L));
      master.kill();
      Wait.await("the takeover").atMost(Duration.ofSeconds(15)).until(standby::isServing);

      assertThat(pair.queue("soon").receive(1)).containsExactly("in 3 s");
      assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(scheduled + 3000);
      assertThat(
              List.of(
                  millisOf("expires_at", "amq_messages"),
                  millisOf("due_at", "amq_scheduled"),
                  pair.queue("expiring").drainMessages().get(0).getJMSExpiration()))
          .allSatisfy(time -> assertThat(time - HOUR_MILLIS).isBetween(sent, scheduled));
      assertThat(pair.queue("hourly").drain()).isEmpty();
    }
  }

  private static BrokerConfig in(String timeZone, Store store) {
    return BrokerConfig.on(store)
        .attribute("schedulerSupport", true)
        .property("user.timezone", timeZone);
  }

  private void useZoneWithDaylightSaving() throws SQLException {
    mysql
        .server()
        .execute(
            "INSERT INTO mysql.time_zone VALUES (1, 'N')",
            "INSERT INTO mysql.time_zone_name VALUES ('Central', 1)",
            "INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 3600, 0, 'CET'), (1, 1, 7200, 1, 'CEST')",
            "INSERT INTO mysql.time_zone_transition VALUES (1, %d, 1), (1, %d, 0)"
                .formatted(SPRING.getEpochSecond(), AUTUMN.getEpochSecond()),
            "SET GLOBAL time_zone = 'Central'");
  }

  /** The brokers reconnect, and all their new sessions see that time. */
  private void setClock(Instant time) throws SQLException {
    database.execute("SET GLOBAL init_connect = ?", "SET timestamp = " + time.getEpochSecond());
    new Meddler(database, StoreUnderTest.MYSQL).killSessions();
  }

  private long heartbeat() throws SQLException {
    return database.number("SELECT heartbeat FROM amq_owner");
  }

  private long millisOf(String utcColumn, String view) throws SQLException {
    return database.number(
        "SELECT MAX(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', %s) DIV 1000) FROM %s"
            .formatted(utcColumn, view));
  }
}
