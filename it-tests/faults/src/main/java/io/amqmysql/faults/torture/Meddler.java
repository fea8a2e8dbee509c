package io.amqmysql.faults.torture;

import io.amqmysql.support.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.time.Duration;

/** Another user of the database, who gets in the broker's way. */
public record Meddler(Database database, StoreUnderTest store) {
  private static final int UNKNOWN_THREAD = 1094;

  /** Locks the messages and the lease until the returned connection is closed. */
  public Connection lockEverything() throws SQLException {
    return lock(Duration.ZERO, store.lease(), store.messages());
  }

  /** Takes locks in the order opposite to a batch's, slowly enough for one to come in between. */
  public void deadlock() throws SQLException {
    lock(Duration.ofMillis(200), store.messages(), store.lease()).close();
  }

  /** Ends the other sessions in the database from the server's side, as its wait_timeout does. */
  public void killSessions() throws SQLException {
    var sessions =
        database.column(
            "SELECT id FROM information_schema.processlist WHERE db = ? AND id <> CONNECTION_ID()",
            database.name());
    for (var session : sessions) {
      try {
        database.execute("KILL " + session);
      } catch (SQLException e) {
        if (e.getErrorCode() != UNKNOWN_THREAD) {
          throw e;
        }
      }
    }
  }

  /**
   * InnoDB rolls back the smaller transaction of a deadlock, so this one first makes itself big.
   */
  private Connection lock(Duration between, String firstRows, String secondRows)
      throws SQLException {
    database.execute("CREATE TABLE IF NOT EXISTS ballast (id SERIAL PRIMARY KEY)");
    var connection = database.connect();
    connection.setAutoCommit(false);
    while (true) {
      try (var statement = connection.createStatement()) {
        statement.execute("INSERT INTO ballast VALUES ()" + ",()".repeat(500));
        statement.execute("SELECT COUNT(*) FROM " + firstRows + " FOR UPDATE");
        statement.execute("DO SLEEP(" + between.toMillis() / 1000.0 + ")");
        statement.execute("SELECT COUNT(*) FROM " + secondRows + " FOR UPDATE");
        return connection;
      } catch (SQLTransactionRollbackException chosenAllTheSame) {
        connection.rollback();
      }
    }
  }
}
