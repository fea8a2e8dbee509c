package io.amqmysql.jdbc;

import io.amqmysql.model.HaltedException;
import io.amqmysql.model.Threads;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A few sessions for reading. A read that meets an outage waits for its end. */
public final class Readers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Readers.class);
  private static final long RETRY_MILLIS = 100;
  private static final int MAX_PATIENCE = 16;
  private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** Work that can be repeated on another session. */
  public interface Read<T> {
    T from(Session session) throws SQLException;
  }

  private record Held(Session session, int generation) {}

  private final Database database;
  private final BooleanSupplier stopping;
  private final Semaphore free;
  private final Deque<Held> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;
  private volatile boolean stuck;
  private long reportedNanos;

  public Readers(Database database, BooleanSupplier stopping) {
    this.database = database;
    this.stopping = () -> closed || stopping.getAsBoolean();
    this.free = new Semaphore(database.maxReaders());
  }

  public <T> T read(Read<T> read) throws IOException {
    free.acquireUninterruptibly();
    try {
      return readUntilAnswered(read);
    } finally {
      free.release();
      if (closed) {
        discardIdle();
      }
    }
  }

  private <T> T readUntilAnswered(Read<T> read) throws IOException {
    int patience = 1;
    long startNanos = System.nanoTime();
    while (!closed) {
      Held held = null;
      try {
        held = take();
        held.session().setPatience(patience);
        T result = read.from(held.session());
        idle.push(held);
        stuck = false;
        held = null;
        return result;
      } catch (SQLException e) {
        if (held != null && !SqlErrors.isTransient(e)) {
          throw new IOException("Reading from MySQL failed: " + SqlErrors.describe(e), e);
        }

        LOG.debug("A read failed, and is repeated: {}", SqlErrors.describe(e));
        reportIfStuck(startNanos, e);
        discardIdle();
        if (stopping.getAsBoolean()) {
          throw HaltedException.stopped(e);
        }
        if (held != null && e instanceof SQLTimeoutException) {
          patience = Math.min(2 * patience, MAX_PATIENCE);
        }
      } finally {
        if (held != null) {
          held.session().discard();
        }
      }
      Threads.pause(RETRY_MILLIS);
    }
    throw HaltedException.stopped(null);
  }

  /**
   * Short outages are the writer's to report. But new connections can fail while its own lives on.
   */
  private synchronized void reportIfStuck(long startNanos, SQLException error) {
    long now = System.nanoTime();
    if (now - startNanos > STUCK_NANOS && (!stuck || now - reportedNanos > STUCK_NANOS)) {
      stuck = true;
      reportedNanos = now;
      LOG.warn(
          "Consumers are waiting, because reading from {} keeps failing: {}",
          database,
          SqlErrors.describe(error));
    }
  }

  public boolean isStuck() {
    return stuck;
  }

  private Held take() throws SQLException, SetupException {
    int generation = database.generation();
    for (Held held = idle.poll(); held != null; held = idle.poll()) {
      if (held.generation() == generation) {
        return held;
      }
      held.session().discard();
    }
    return new Held(database.openReader(stopping), generation);
  }

  private void discardIdle() {
    for (Held held = idle.poll(); held != null; held = idle.poll()) {
      held.session().discard();
    }
  }

  /** Reads that are running now. */
  public int active() {
    return database.maxReaders() - free.availablePermits();
  }

  @Override
  public void close() {
    closed = true;
    for (Held held = idle.poll(); held != null; held = idle.poll()) {
      held.session().close();
    }
  }
}
