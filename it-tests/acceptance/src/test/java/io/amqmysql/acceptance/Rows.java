package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Database;
import io.amqmysql.support.Wait;
import java.sql.SQLException;

/** The message table itself, since a view could hide a row that has leaked. */
record Rows(Database database) {
  long countIn(String destination) throws SQLException {
    return database.number(
        """
        SELECT COUNT(*) FROM amq_message m JOIN amq_destination d ON d.id = m.destination_id
        WHERE d.name = ?
        """,
        destination);
  }

  /** Holds at once, for what the broker has confirmed. */
  void are(String destination, String... bodies) throws SQLException {
    assertThat(database.bodiesIn(destination))
        .as("bodies in " + destination)
        .containsExactly(bodies);
    assertThat(countIn(destination)).as("rows in " + destination).isEqualTo(bodies.length);
  }

  void become(String destination, String... bodies) {
    Wait.untilAsserted(() -> are(destination, bodies));
  }

  void go(String destination) {
    become(destination);
  }
}
