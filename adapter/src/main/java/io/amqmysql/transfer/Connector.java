package io.amqmysql.transfer;

import io.amqmysql.jdbc.Database;
import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.SetupException;
import io.amqmysql.jdbc.SqlErrors;
import java.io.IOException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A database, for a command: one that is down is an error, and a slow query is not. */
public final class Connector implements AutoCloseable {
  /** Stretches a statement's deadline to about an hour, since some count a whole table. */
  private static final int PATIENCE = 1000;

  final Database database;

  public Connector(String url, @Nullable String username, @Nullable String password)
      throws SetupException {
    this.database = Database.at(url, username, password);
  }

  public Session connect() throws IOException {
    try {
      Session session = database.openWriter(() -> false);
      session.setPatience(PATIENCE);
      return session;
    } catch (SQLException e) {
      // The error is quoted instead of chained, since its causes can hold a URL's password.
      throw new SetupException(
          "Cannot use MySQL at "
              + database
              + ": "
              + SqlErrors.describe(e)
              + ". "
              + (SqlErrors.isTransient(e)
                  ? "Check that the server runs and takes writes, and the URL's host and port."
                  : SetupException.remedy(e)));
    }
  }

  @Override
  public void close() {
    database.close();
  }

  @Override
  public String toString() {
    return database.toString();
  }
}
