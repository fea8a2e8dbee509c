package io.amqmysql.upstream;

import io.amqmysql.support.Database;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/** Passes a database from test to test, since creating the tables takes longer than most tests. */
public final class Databases implements LauncherSessionListener {
  private static final Deque<Database> created = new ArrayDeque<>();
  private static boolean reusable;

  static synchronized Database borrow() throws SQLException {
    if (!reusable) {
      created.push(Database.create());
    }
    reusable = false;
    return created.peek();
  }

  /** Not after a failure: a broker left running would keep the next one waiting as its standby. */
  static synchronized void giveBack() {
    reusable = true;
  }

  @Override
  public void launcherSessionClosed(LauncherSession session) {
    synchronized (Databases.class) {
      reusable = false;
      try {
        while (!created.isEmpty()) {
          created.pop().close();
        }
      } catch (SQLException e) {
        throw new IllegalStateException("Could not drop a test database", e);
      }
    }
  }
}
