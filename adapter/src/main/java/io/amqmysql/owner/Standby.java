package io.amqmysql.owner;

import io.amqmysql.jdbc.Database;
import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.SetupException;
import io.amqmysql.jdbc.SqlErrors;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.Threads;
import io.amqmysql.tables.Marker;
import io.amqmysql.tables.ServerSettings;
import io.amqmysql.tables.StoreTable;
import io.amqmysql.tables.Tables;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits for the database and then for ownership. The store is taken when its owner has released it,
 * or when its marker has stood still through a lease of unbroken polls of a writable server. So no
 * wall clock matters, and an outage deposes nobody.
 */
public final class Standby {
  private static final Logger LOG = LoggerFactory.getLogger(Standby.class);
  private static final long RETRY_MILLIS = 250;

  /**
   * A check of the database before the store is taken, such as for messages left in other tables.
   */
  public interface Precondition {
    void check(Session session) throws SQLException, SetupException;

    /** The store is then taken only if nothing has been committed since before this check. */
    default void checkBeforeTaking(Session session) throws SQLException, IOException {}

    /** Hears that the owner has just written, and throws to stop waiting for it. */
    default void ownerIsAlive(String owner) throws IOException {}
  }

  private final Database database;
  private final Tables tables;
  private final Lease lease;
  private final BooleanSupplier stopping;
  private final OutageLog outages;
  private final long token = Tokens.next();
  private volatile boolean checked;
  private String announcedOwner = "";

  public Standby(Database database, Tables tables, Lease lease, BooleanSupplier stopping) {
    this.database = database;
    this.tables = tables;
    this.lease = lease;
    this.stopping = stopping;
    this.outages = new OutageLog(database);
  }

  /**
   * Blocks until this broker owns the store.
   *
   * @param name how this broker is shown to people and to other standbys
   */
  public FencedWriter awaitOwnership(String name, Precondition precondition) throws IOException {
    Session session = null;
    try {
      for (int tries = 1; !stopping.getAsBoolean(); tries++) {
        try {
          if (session == null) {
            session = database.openWriter(stopping);
          }
          checkOnce(session, precondition);
          session.expireWhenIdleFor(lease.sessionIdleSeconds());
          var writer =
              new FencedWriter(
                  database,
                  tables,
                  lease,
                  stopping,
                  session,
                  pollUntilOwned(session, precondition));
          session = null;
          writer.introduce(name);
          LOG.info("This broker owns the store at {}", database);
          return writer;
        } catch (SQLException e) {
          if (SqlErrors.isSetupMistake(e)) {
            throw SetupException.explaining(e);
          }
          outages.failed(SqlErrors.describe(e));
          if (session != null && (tries % Session.TRIES == 0 || !session.stillWorks())) {
            session.discard();
            session = null;
          }
        } catch (HaltedException e) {
          if (!e.needsRestart()) {
            throw e;
          }
          LOG.info("{} This broker goes back to waiting.", e.getMessage());
        }
        Threads.pause(RETRY_MILLIS);
      }
    } finally {
      if (session != null) {
        session.discard();
      }
    }
    throw HaltedException.stopped(null);
  }

  public boolean isReachable() {
    return checked && !outages.isDown();
  }

  private void checkOnce(Session session, Precondition precondition)
      throws SQLException, SetupException {
    if (!checked) {
      ServerSettings settings = ServerSettings.read(session);
      settings.requireUsable();
      tables.schema.ensure(session);
      precondition.check(session);
      settings.risks().forEach(risk -> LOG.warn("MySQL's {}", risk));
      checked = true;
    }
  }

  private Marker pollUntilOwned(Session session, Precondition precondition)
      throws SQLException, IOException {
    Marker seen = null;
    long stillMillis = 0;
    long polledNanos = System.nanoTime();
    while (!stopping.getAsBoolean()) {
      session.requireWritable();
      Marker marker = tables.marker.read(session).orElse(null);
      if (marker == null) {
        tables.marker.createReleased(session);
        continue;
      }
      if (marker.token() == token) {
        outages.succeeded();
        return marker;
      }
      if (seen != null && !marker.equals(seen) && marker.token() != Marker.RELEASED) {
        precondition.ownerIsAlive(announcedOwner);
      }
      long now = System.nanoTime();
      // A poll that hung says nothing of whether the owner could have written meanwhile.
      long watchedMillis =
          Math.min(TimeUnit.NANOSECONDS.toMillis(now - polledNanos), 2 * lease.pollMillis());
      stillMillis = marker.equals(seen) ? stillMillis + watchedMillis : 0;
      polledNanos = now;
      seen = marker;
      if (marker.token() == Marker.RELEASED || stillMillis >= ownersLeaseMillis(session)) {
        // The last owner may have been a newer release.
        tables.schema.requireKnownFormat(session);
        precondition.checkBeforeTaking(session);
        tables.marker.setTokenIfUnchanged(session, marker, token);
      } else {
        outages.succeeded();
        Threads.pause(lease.pollMillis());
      }
    }
    throw HaltedException.stopped(null);
  }

  /** The owner's heartbeat follows its own lease, which may be longer than this broker's. */
  private long ownersLeaseMillis(Session session) throws SQLException {
    StoreTable.Row store = tables.store.read(session);
    long leaseMillis = Math.max(lease.millis(), store.leaseMillis());
    if (!store.owner().equals(announcedOwner)) {
      announcedOwner = store.owner();
      LOG.info(
          "The store at {} is owned by {}. This broker is the standby, and takes over when the owner"
              + " stops or has been silent for {} ms.",
          database,
          announcedOwner,
          leaseMillis);
    }
    return leaseMillis;
  }
}
