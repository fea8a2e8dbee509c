package io.amqmysql.faults.torture;

import io.amqmysql.support.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;

/** Another user of the database, who gets in the broker's way. */
public record Meddler(Database database, StoreUnderTest store) {
  private static final int UNKNOWN_THREAD = 1094;

  /** The locks last until the returned connection rolls back. */
  public Connection lockEverything() throws SQLException {
    return lock(store.lease(), store.messages());
  }

  public Connection lockMessages() throws SQLException {
    return lock(store.messages());
  }

  /** After {@link #lockMessages}, this deadlocks with a batch that waits for a message. */
  public void lockLease(Connection holder) throws SQLException {
    execute(holder, lockingRead(store.lease()));
  }

  /** Takes locks in the order opposite to a batch's, slowly enough for one to come in between. */
  void deadlock() throws SQLException, InterruptedException {
    try (var holder = lockMessages()) {
      Thread.sleep(200);
      lockLease(holder);
    } catch (SQLTransactionRollbackException chosenAllTheSame) {
      // The broker met a deadlock, whichever side lost.
    }
  }

  /** Ends the other sessions in the database from the server's side, as its wait_timeout does. */
  public void killSessions() throws SQLException {
    var sessions =
        database.column(
            "SELECT id FROM performance_schema.processlist WHERE db = ? AND id <> CONNECTION_ID()",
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

  /** InnoDB rolls back the smaller side of a deadlock, so this one first makes itself big. */
  private Connection lock(String... sources) throws SQLException {
    database.execute("CREATE TABLE IF NOT EXISTS ballast (id SERIAL PRIMARY KEY)");
    var holder = database.connect();
    holder.setAutoCommit(false);
    // A scan then keeps its locks only on the rows that it asks for.
    holder.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    while (true) {
      try {
        execute(holder, "INSERT INTO ballast VALUES ()" + ",()".repeat(500));
        for (String source : sources) {
          execute(holder, lockingRead(source));
        }
        return holder;
      } catch (SQLTransactionRollbackException chosenAllTheSame) {
        holder.rollback();
      }
    }
  }

  private static String lockingRead(String source) {
    return "SELECT COUNT(*) FROM " + source + " FOR UPDATE";
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
