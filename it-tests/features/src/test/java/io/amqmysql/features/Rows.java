package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Database;
import io.amqmysql.support.Wait;
import java.sql.SQLException;

/** Checks on the tables behind the views. */
final class Rows {
  private Rows() {}

  /** Waits until no message and no prepared transaction is stored. */
  static void awaitNone(Database database) {
    Wait.untilAsserted(
        () -> {
          assertThat(database.column("SELECT DISTINCT destination FROM amq_messages")).isEmpty();
          assertThat(database.messageRows()).as("message rows").isZero();
          assertThat(database.number("SELECT COUNT(*) FROM amq_prepared"))
              .as("prepared rows")
              .isZero();
        });
  }

  static long countIn(Database database, String destination) throws SQLException {
    return database.number("SELECT COUNT(*) FROM amq_messages WHERE destination = ?", destination);
  }
}
