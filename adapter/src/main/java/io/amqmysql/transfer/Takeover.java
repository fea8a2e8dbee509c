package io.amqmysql.transfer;

import static java.util.Objects.requireNonNull;

import io.amqmysql.jdbc.Readers;
import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.owner.FencedWriter;
import io.amqmysql.owner.Lease;
import io.amqmysql.owner.Standby;
import io.amqmysql.store.OwnedStore;
import io.amqmysql.tables.Batch;
import io.amqmysql.tables.ImportRecord;
import io.amqmysql.tables.TablePrefix;
import io.amqmysql.tables.Tables;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a command that owns the store. Unlike a broker, it does not wait for a live owner. */
final class Takeover implements Standby.Precondition {
  // How the name of a run begins.
  static final String IMPORT = "the import ";
  static final String ADDITION = "the import --add ";
  static final String EXPORT = "the export ";

  /** Short, since a run that was killed makes the next one wait this long. */
  private static final Lease LEASE = new Lease(3_000);

  /** Throws if the run must not take the store. */
  interface Condition {
    void require(Session session, History history) throws SQLException, IOException;
  }

  final String run;
  private final Connector connector;
  private final TablePrefix prefix;
  private final Tables tables;
  private final Condition condition;
  private @Nullable History found;

  Takeover(String command, Connector connector, TablePrefix prefix, Condition condition) {
    this.run =
        "%sthat process %d began at %s"
            .formatted(command, ProcessHandle.current().pid(), Instant.now());
    this.connector = connector;
    this.prefix = prefix;
    this.tables = new Tables(prefix);
    this.condition = condition;
  }

  static boolean isRun(String owner) {
    return owner.startsWith(IMPORT) || owner.startsWith(EXPORT);
  }

  static long beganMillis(String run) {
    return Instant.parse(run.substring(run.lastIndexOf(' ') + 1)).toEpochMilli();
  }

  OwnedStore take() throws IOException {
    FencedWriter writer =
        new Standby(connector.database, tables, LEASE, () -> false).awaitOwnership(run, this);
    try {
      // Saves the time of the last broker, which this run's own has just replaced.
      writer.commit(
          Batch.transaction(tables, List.of(history().write(prefix, history().unfinished())), 0));
    } catch (IOException e) {
      writer.close();
      throw e;
    }
    // A halt needs no handler: every later write and flush throws it.
    return OwnedStore.load(
        writer, new Readers(connector.database, () -> false), tables, LEASE, halt -> {});
  }

  /** As it was when this run took the store. */
  History history() {
    return requireNonNull(found);
  }

  /** Keeps brokers from starting until {@link #finish}. */
  void begin(History history) throws SQLException, IOException {
    commit(List.of(history.write(prefix, run)));
  }

  void finish(History history, List<Sql> last) throws SQLException, IOException {
    var statements = new ArrayList<>(last);
    statements.add(history.write(prefix, null));
    commit(statements);
  }

  private void commit(List<Sql> statements) throws SQLException, IOException {
    try (Session session = connector.connect()) {
      session.run(Sql.of("START TRANSACTION"));
      if (!new ImportRecord(prefix).isLastOwner(session, run)) {
        throw new IOException("Another command or a broker has taken over the store.");
      }
      session.run(statements);
      session.run(Sql.of("COMMIT"));
    }
  }

  @Override
  public void check(Session session) {}

  @Override
  public void checkBeforeTaking(Session session) throws SQLException, IOException {
    found = History.read(prefix, session);
    condition.require(session, found);
  }

  @Override
  public void ownerIsAlive(String owner) throws RefusedException {
    throw new RefusedException(
        "The store at "
            + connector
            + " is in use by "
            + owner
            + ". Stop it, and any standby, first.");
  }
}
