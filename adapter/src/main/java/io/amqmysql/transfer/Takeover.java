package io.amqmysql.transfer;

import io.amqmysql.jdbc.Readers;
import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.owner.FencedWriter;
import io.amqmysql.owner.Lease;
import io.amqmysql.owner.Standby;
import io.amqmysql.store.OwnedStore;
import io.amqmysql.tables.Batch;
import io.amqmysql.tables.TablePrefix;
import io.amqmysql.tables.Tables;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Owns the store for a command. Unlike a broker, it does not wait for an owner that is alive. */
abstract class Takeover implements Standby.Precondition {
  /** Short, since a run that was killed makes the next one wait this long. */
  private static final Lease LEASE = new Lease(3_000);

  private final Connector connector;
  private final Tables tables;

  Takeover(Connector connector, TablePrefix prefix) {
    this.connector = connector;
    this.tables = new Tables(prefix);
  }

  /** Takes the store, and commits the first statements before anything else. */
  final OwnedStore take(String name, List<Sql> first) throws IOException {
    FencedWriter writer =
        new Standby(connector.database, tables, LEASE, () -> false).awaitOwnership(name, this);
    try {
      writer.commit(Batch.transaction(tables, first, 0));
    } catch (IOException e) {
      writer.close();
      throw e;
    }
    // A halt needs no handler: every later write and flush throws it.
    return OwnedStore.load(
        writer, new Readers(connector.database, () -> false), tables, LEASE, halt -> {});
  }

  static String runName(String command) {
    return "the %s that process %d began at %s"
        .formatted(command, ProcessHandle.current().pid(), Instant.now());
  }

  @Override
  public final void check(Session session) {}

  @Override
  public final void ownerIsAlive(String owner) throws RefusedException {
    throw new RefusedException(
        "The store at "
            + connector
            + " is in use by "
            + owner
            + ". Stop it, and any standby, first.");
  }
}
