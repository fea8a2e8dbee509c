package io.amqmysql.owner;

import io.amqmysql.jdbc.Database;
import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.SetupException;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.jdbc.SqlErrors;
import io.amqmysql.model.BlockedException;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.RejectedException;
import io.amqmysql.model.Threads;
import io.amqmysql.tables.Batch;
import io.amqmysql.tables.Marker;
import io.amqmysql.tables.Tables;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits batches, one at a time, for as long as this broker owns the store. After any error it
 * finds out whether the batch committed, however long the database takes to come back.
 */
public final class FencedWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FencedWriter.class);
  private static final long RETRY_MILLIS = 100;
  private static final int TRIES_WHEN_IN_DOUBT = 3;
  private static final int MAX_PATIENCE = 32;

  private final Database database;
  private final Tables tables;
  private final Lease lease;
  private final BooleanSupplier stopping;
  private final OutageLog outages;
  private final OutageLog obstacles;
  private final AtomicLong retries = new AtomicLong();
  private @Nullable Session session;
  private volatile Marker marker;
  private volatile long maxPacketBytes;

  FencedWriter(
      Database database,
      Tables tables,
      Lease lease,
      BooleanSupplier stopping,
      Session session,
      Marker marker) {
    this.database = database;
    this.tables = tables;
    this.lease = lease;
    this.stopping = stopping;
    this.outages = new OutageLog(database);
    this.obstacles = new OutageLog(database);
    this.session = session;
    this.marker = marker;
    this.maxPacketBytes = session.maxPacketBytes();
  }

  void introduce(String name) throws IOException {
    try {
      commit(Batch.transaction(tables, List.of(tables.store.recordOwner(name, lease.millis())), 0));
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Returns once the batch is committed, exactly once. For a caller with nothing else to write. */
  public void commit(Batch batch) throws RejectedException, HaltedException {
    while (true) {
      try {
        tryCommit(batch);
        unblocked();
        return;
      } catch (BlockedException e) {
        if (e.reason() == BlockedException.Reason.UNKNOWN && takesSmallWrites()) {
          throw RejectedException.because(e.getMessage() + ".", e.getCause());
        }
        blocked(e);
        if (isStopping()) {
          throw HaltedException.stopped(e);
        }
        Threads.pause(RETRY_MILLIS);
      }
    }
  }

  /** Waits for a server that is away, but not for one that answers with an error. */
  public void tryCommit(Batch batch) throws RejectedException, BlockedException, HaltedException {
    int patience = 1;
    for (int tries = 1; ; tries++) {
      Session current = session;
      if (current == null) {
        throw HaltedException.stopped(null);
      }
      try {
        current.setPatience(patience);
        batch.commit(current, marker);
        marker = marker.advanced();
        break;
      } catch (SQLException e) {
        retries.incrementAndGet();
        boolean away = SqlErrors.breaksConnection(e);
        if (away) {
          outages.failed(SqlErrors.describe(e));
        }
        if (didCommitDespite(e)) {
          break;
        }
        if (!away) {
          outages.succeeded();
          requireWorthRepeating(e, tries);
        }
        if (tries >= TRIES_WHEN_IN_DOUBT && isStopping()) {
          throw HaltedException.stopped(e);
        }
        if (e instanceof SQLTimeoutException && tries > 1) {
          patience = Math.min(2 * patience, MAX_PATIENCE);
        }
        Threads.pause(tries > TRIES_WHEN_IN_DOUBT ? RETRY_MILLIS : 0);
      }
    }
    outages.succeeded();
  }

  private static void requireWorthRepeating(SQLException error, int tries)
      throws RejectedException, BlockedException {
    String words = SqlErrors.describe(error);
    int code = SqlErrors.code(error);
    if (SqlErrors.isRefusal(error)) {
      String remedy =
          SqlErrors.isTooLarge(error)
              ? " Raise max_allowed_packet, or send a smaller message."
              : "";
      throw RejectedException.because(words + "." + remedy, error);
    } else if (SqlErrors.isFull(error)) {
      throw new BlockedException(words, BlockedException.Reason.FULL, error);
    } else if (code == SqlErrors.LOCK_WAIT_TIMEOUT
        || code == SqlErrors.NO_SUCH_TABLE
        || SqlErrors.isMissingRight(error)) {
      throw new BlockedException(words, BlockedException.Reason.ENVIRONMENT, error);
    } else if (tries >= TRIES_WHEN_IN_DOUBT) {
      throw new BlockedException(
          words,
          SqlErrors.isTransient(error)
              ? BlockedException.Reason.ENVIRONMENT
              : BlockedException.Reason.UNKNOWN,
          error);
    }
  }

  /** If it does, an error that one change keeps meeting belongs to that change. */
  public boolean takesSmallWrites() throws HaltedException {
    try {
      tryCommit(Batch.probe(tables));
      return true;
    } catch (RejectedException | BlockedException e) {
      LOG.debug("A small write failed too: {}", e.getMessage());
      return false;
    }
  }

  /** Hears that changes wait for the server, although others may pass them. */
  public void blocked(BlockedException cause) {
    obstacles.failed(String.valueOf(cause.getMessage()));
  }

  public void unblocked() {
    obstacles.succeeded();
  }

  public boolean isStopping() {
    return stopping.getAsBoolean();
  }

  /**
   * A statement can outlive its connection, so looking is not enough. Changing the token first
   * waits for the batch if it still runs, and makes sure that it never commits later.
   */
  private boolean didCommitDespite(SQLException error) throws HaltedException {
    if (SqlErrors.breaksConnection(error) || SqlErrors.isTooLarge(error)) {
      discardSession();
    }
    long newToken = Tokens.next();
    while (true) {
      try {
        Session current = cleanSession();
        tables.marker.replaceToken(current, marker.token(), newToken);
        return judge(tables.marker.read(current).orElse(null), newToken, error);
      } catch (SQLException | SetupException e) {
        // Another connection may not be had.
        if (session != null
            && !(e instanceof SQLException sql
                && !SqlErrors.breaksConnection(sql)
                && session.stillWorks())) {
          discardSession();
        }
        outages.failed(
            e instanceof SQLException sql
                ? SqlErrors.describe(sql)
                : String.valueOf(e.getMessage()));
        if (stopping.getAsBoolean()) {
          throw HaltedException.stopped(e);
        }
        Threads.pause(RETRY_MILLIS);
      }
    }
  }

  /** A session on a writable server, with no transaction left half done. */
  private Session cleanSession() throws SQLException, SetupException {
    Session current = session;
    if (current == null) {
      current = database.openWriter(stopping);
      session = current;
      current.expireWhenIdleFor(lease.sessionIdleSeconds());
      maxPacketBytes = current.maxPacketBytes();
    } else {
      current.setPatience(1);
      current.run(Sql.of("ROLLBACK"));
      current.requireWritable();
    }
    return current;
  }

  private boolean judge(@Nullable Marker found, long newToken, SQLException error)
      throws HaltedException {
    long confirmed = marker.batch();
    String reason;
    if (found == null) {
      reason = "The store's ownership row was deleted from the message table.";
    } else if (found.batch() < confirmed) {
      reason =
          ("The database lacks commits that it had confirmed: it is at batch %d, and this broker saw %d."
                  + " A replica that was behind has been promoted, or a backup restored.")
              .formatted(found.batch(), confirmed);
      // Nobody else has written here, so the restart need not wait out a lease.
      marker = found.token() == newToken ? found : marker;
    } else if (found.token() != newToken) {
      reason = "This broker has lost ownership of the store: another broker took over.";
    } else {
      marker = found;
      return found.batch() > confirmed;
    }
    close();
    throw HaltedException.outdated(reason, error);
  }

  private void discardSession() {
    if (session != null) {
      session.discard();
      session = null;
    }
  }

  /** The number of the last confirmed commit, which every read must reflect. */
  public long confirmedBatch() {
    return marker.batch();
  }

  public long maxPacketBytes() {
    return maxPacketBytes;
  }

  public boolean isReachable() {
    return !outages.isDown() && !obstacles.isDown();
  }

  /** How often a commit failed and its outcome had to be found out. */
  public long retries() {
    return retries.get();
  }

  /** Releases the store, if this broker still owns it, so that a standby takes over at once. */
  @Override
  public void close() {
    Session current = session;
    session = null;
    if (current != null) {
      try (current) {
        current.setPatience(1);
        tables.marker.setTokenIfUnchanged(current, marker, Marker.RELEASED);
      } catch (SQLException e) {
        LOG.warn(
            "The store was not released, so the next owner waits out the lease: {}",
            SqlErrors.describe(e));
      }
    }
  }
}
