package io.amqmysql.owner;

import io.amqmysql.jdbc.Database;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells of an outage once when it starts, now and then while it lasts, and once when it ends. */
final class OutageLog {
  private static final Logger LOG = LoggerFactory.getLogger(OutageLog.class);
  private static final long REMINDER_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Database database;
  private volatile boolean down;
  private long sinceNanos;
  private long loggedNanos;

  OutageLog(Database database) {
    this.database = database;
  }

  void failed(String cause) {
    long now = System.nanoTime();
    if (!down) {
      down = true;
      sinceNanos = now;
      loggedNanos = now;
      LOG.warn("MySQL at {} is unavailable, and the broker waits for it: {}", database, cause);
    } else if (now - loggedNanos > REMINDER_NANOS) {
      loggedNanos = now;
      LOG.warn(
          "Still waiting for MySQL at {} after {} s: {}",
          database,
          TimeUnit.NANOSECONDS.toSeconds(now - sinceNanos),
          cause);
    }
  }

  void succeeded() {
    if (down) {
      down = false;
      LOG.info(
          "MySQL at {} is back after {} ms",
          database,
          TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - sinceNanos));
    }
  }

  boolean isDown() {
    return down;
  }
}
