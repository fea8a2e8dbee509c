package io.amqmysql.commit;

import io.amqmysql.ledger.Draft;
import io.amqmysql.ledger.Ledger;
import io.amqmysql.model.BlockedException;
import io.amqmysql.model.Change;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.Locator;
import io.amqmysql.model.RejectedException;
import io.amqmysql.owner.FencedWriter;
import io.amqmysql.tables.Batch;
import io.amqmysql.tables.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes batches of tickets, and keeps the ledger in step with what commits. */
public final class BatchWriter {
  private static final Logger LOG = LoggerFactory.getLogger(BatchWriter.class);

  private static final int ROUNDS_BEFORE_BLAME = 2;

  private final FencedWriter writer;
  private final Tables tables;
  private final Ledger ledger;
  private final Consumer<List<Locator>> onDeleted;
  private final CommitStatistics statistics = new CommitStatistics();
  private long lastCommitNanos = System.nanoTime();
  private boolean checkpointRefused;
  private Optional<String> brokenCount = Optional.empty();

  public BatchWriter(
      FencedWriter writer, Tables tables, Ledger ledger, Consumer<List<Locator>> onDeleted) {
    this.writer = writer;
    this.tables = tables;
    this.ledger = ledger;
    this.onDeleted = onDeleted;
  }

  public CommitStatistics statistics() {
    return statistics;
  }

  long lastCommitNanos() {
    return lastCommitNanos;
  }

  /** Settles the tickets in order, as far as the server takes them for now. */
  void write(List<Ticket> tickets) throws HaltedException {
    try {
      writeOrHalve(tickets);
    } catch (BlockedException e) {
      writer.blocked(e);
    }
    if (brokenCount.isPresent()) {
      throw HaltedException.outdated(
          brokenCount.get() + " The next start counts them again.", null);
    }
    if (ledger.isCheckpointDue() && !checkpointRefused) {
      checkpoint();
    }
  }

  /** A batch that fails is halved until what MySQL does not take stands alone. */
  private void writeOrHalve(List<Ticket> tickets) throws BlockedException, HaltedException {
    var changes = new ArrayList<Change>();
    tickets.forEach(ticket -> changes.addAll(ticket.changes));
    try {
      if (tickets.size() == 1) {
        commitAlone(changes);
      } else {
        commit(changes);
      }
      tickets.forEach(ticket -> ticket.settle(null));
      return;
    } catch (RejectedException e) {
      if (tickets.size() == 1) {
        LOG.error("{}", e.getMessage());
        statistics.refused();
        ledger.skip(changes);
        tickets.get(0).settle(e);
        return;
      }
    } catch (BlockedException e) {
      if (tickets.size() == 1 || e.reason() == BlockedException.Reason.ENVIRONMENT) {
        throw e;
      }
    }
    writeOrHalve(tickets.subList(0, tickets.size() / 2));
    writeOrHalve(tickets.subList(tickets.size() / 2, tickets.size()));
  }

  /** An unknown error is a refusal only if it keeps coming between small writes that commit. */
  private void commitAlone(List<Change> changes)
      throws RejectedException, BlockedException, HaltedException {
    for (int round = 1; ; round++) {
      try {
        commit(changes);
        return;
      } catch (BlockedException e) {
        if (e.reason() != BlockedException.Reason.UNKNOWN || !writer.takesSmallWrites()) {
          throw e;
        } else if (round == ROUNDS_BEFORE_BLAME) {
          throw RejectedException.because(e.getMessage() + ".", e.getCause());
        }
      }
    }
  }

  private void commit(List<Change> changes)
      throws RejectedException, BlockedException, HaltedException {
    if (changes.isEmpty()) {
      return;
    }
    long startNanos = System.nanoTime();
    Draft draft = ledger.draft(changes);
    long maxPacketBytes = writer.maxPacketBytes();
    commit(
        draft,
        Batch.ofSends(tables, changes, maxPacketBytes)
            .orElseGet(() -> Batch.of(tables, changes, draft.checkpoint(false), maxPacketBytes)));
    statistics.committed(changes, lastCommitNanos - startNanos);
    brokenCount = brokenCount.or(draft::brokenCount);
    if (!draft.deletedRows().isEmpty()) {
      onDeleted.accept(draft.deletedRows());
    }
  }

  private void commit(Draft draft, Batch batch)
      throws RejectedException, BlockedException, HaltedException {
    try {
      writer.tryCommit(batch);
      draft.keep();
    } catch (RejectedException | BlockedException e) {
      draft.undo();
      throw e;
    } finally {
      lastCommitNanos = System.nanoTime();
    }
  }

  /** Shows standbys that this broker lives, and uses the lull to complete the checkpoint. */
  void heartbeat() throws HaltedException {
    if (!ledger.isCheckpointBehind() || !checkpoint()) {
      try {
        commit(ledger.draft(List.of()), Batch.heartbeat(tables));
      } catch (RejectedException | BlockedException e) {
        LOG.error("The heartbeat failed, so a standby may take over. {}", e.getMessage());
      }
    }
  }

  private boolean checkpoint() throws HaltedException {
    Draft draft = ledger.draft(List.of());
    try {
      commit(draft, Batch.of(tables, List.of(), draft.checkpoint(true), writer.maxPacketBytes()));
      checkpointRefused = false;
    } catch (RejectedException | BlockedException e) {
      if (!checkpointRefused) {
        LOG.error(
            "The checkpoint was not written, so the next start reads more rows. {}",
            e.getMessage());
      }
      checkpointRefused = true;
    }
    return !checkpointRefused;
  }

  void finish() throws HaltedException {
    if (ledger.isCheckpointBehind()) {
      checkpoint();
    }
  }

  void unblocked() {
    writer.unblocked();
  }

  boolean isStopping() {
    return writer.isStopping();
  }

  void release() {
    writer.close();
  }
}
