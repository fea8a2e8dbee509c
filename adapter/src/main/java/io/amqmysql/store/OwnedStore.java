package io.amqmysql.store;

import io.amqmysql.commit.BatchWriter;
import io.amqmysql.commit.CommitStatistics;
import io.amqmysql.commit.GroupCommit;
import io.amqmysql.jdbc.Readers;
import io.amqmysql.ledger.Ledger;
import io.amqmysql.model.Change;
import io.amqmysql.model.HaltedException;
import io.amqmysql.owner.FencedWriter;
import io.amqmysql.owner.Lease;
import io.amqmysql.tables.Tables;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.activemq.command.ActiveMQDestination;

/** The store of a broker that owns it: loaded, writing, and sending heartbeats. */
public final class OwnedStore implements AutoCloseable {
  private final FencedWriter writer;
  private final Readers readers;
  private final BatchWriter batches;
  private final GroupCommit commit;
  private final Shared shared;
  private final Destinations destinations;
  private final JobBook jobs;

  private OwnedStore(
      FencedWriter writer,
      Readers readers,
      Tables tables,
      Lease lease,
      Consumer<HaltedException> onHalt) {
    this.writer = writer;
    this.readers = readers;
    var lock = new Object();
    var ledger = new Ledger();
    var cache = new RowCache();
    batches =
        new BatchWriter(
            writer,
            tables,
            ledger,
            deleted -> {
              synchronized (lock) {
                deleted.forEach(cache::remove);
              }
            });
    commit = new GroupCommit(batches, lease.heartbeatMillis(), onHalt);
    var sequencer = new Sequencer(lock, commit, writer, batches.statistics());
    var transactions = new Transactions(sequencer);
    var rows = new StoredRows(readers, tables, writer::confirmedBatch);
    shared =
        new Shared(
            sequencer,
            cache,
            rows,
            ledger,
            new Resends(sequencer, ledger),
            new Bridges(),
            transactions,
            new UnheardAcks(commit, transactions),
            new Sweeper(sequencer, rows),
            new AtomicInteger());
    destinations = new Destinations(shared);
    jobs = new JobBook(sequencer, rows, tables);
  }

  /**
   * Loads the store, and takes charge of the writer and the readers.
   *
   * @param onHalt hears, on the writing thread, that nothing will be committed any more
   */
  public static OwnedStore load(
      FencedWriter writer,
      Readers readers,
      Tables tables,
      Lease lease,
      Consumer<HaltedException> onHalt)
      throws IOException {
    var store = new OwnedStore(writer, readers, tables, lease, onHalt);
    store.commit.start();
    try {
      new Loader(store.shared, tables).load(store.destinations, store.jobs);
    } catch (IOException | RuntimeException e) {
      store.close();
      throw e;
    }
    store.shared.sweeper().start();
    return store;
  }

  public Destinations destinations() {
    return destinations;
  }

  public Transactions transactions() {
    return shared.transactions();
  }

  public Resends resends() {
    return shared.resends();
  }

  Bridges bridges() {
    return shared.bridges();
  }

  public Sequencer sequencer() {
    return shared.sequencer();
  }

  public JobBook jobs() {
    return jobs;
  }

  /** The bytes of all messages that are stored, in a transaction or waiting to be written. */
  public long sizeBytes() {
    return shared.ledger().storedBytes()
        + shared.transactions().sizeBytes()
        + commit.waitingBytes();
  }

  public void deleteEverything() throws IOException {
    shared.transactions().rollBackAll();
    for (ActiveMQDestination destination : destinations.all()) {
      destinations.remove(destination);
    }
    jobs.forEachPage(null, 0, Long.MAX_VALUE, jobs::removeAll);
    shared.sequencer().run(List.of(Step.of(new Change.ForgetProducers())));
  }

  public Health health() {
    return new Health(
        !commit.isHalted(),
        writer.isReachable() && !readers.isStuck(),
        batches.statistics(),
        commit.waitingTickets(),
        commit.waitingBytes(),
        writer.retries(),
        readers.active());
  }

  /** How the store is doing at one moment. */
  public record Health(
      boolean owner,
      boolean reachable,
      CommitStatistics commits,
      int waitingChanges,
      long waitingBytes,
      long retries,
      int activeReaders) {}

  /** Writes all that is waiting, and releases the store. */
  @Override
  public void close() {
    shared.sweeper().close();
    shared.unheardAcks().close();
    commit.close();
    readers.close();
  }
}
