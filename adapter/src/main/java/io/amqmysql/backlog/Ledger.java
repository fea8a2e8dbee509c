package io.amqmysql.backlog;

import static java.util.Objects.requireNonNull;

import io.amqmysql.model.Catalog;
import io.amqmysql.model.Change;
import io.amqmysql.model.Checkpoint;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.Locator;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.Receipts;
import io.amqmysql.model.SubscriptionRow;
import io.amqmysql.model.Totals;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Who is owed which rows, and each producer's recent sends. Only the writer changes the committed
 * state. It rehearses a batch to learn its checkpoint, undoes that, and applies the batch for good
 * once it has committed. So a batch that fails leaves nothing to undo.
 */
public final class Ledger {
  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

  /** Bounds the rows that a start, or a backlog view, reads beyond the checkpoint. */
  private static final int MAX_UNCOUNTED_ROWS = 4096;

  /** How much of the checkpoint goes with a batch. */
  public enum Scope {
    /** For sends alone, which a start finds among the rows. */
    NONE,
    CHANGED,
    COMPLETE
  }

  /** Guards all that the core keeps in memory. Never held while waiting for the database. */
  public final Object lock = new Object();

  final Map<Integer, Accounts> destinations = new LinkedHashMap<>();

  /** The lanes that differ from their checkpoint. */
  final Map<Lane, Account> lagging = new LinkedHashMap<>();

  Producers producers = new Producers(List.of());
  final Predicate<DestinationName> hasHistory;
  private final int maxRanges;
  private final Consumer<Locator> onDeleted;
  private int uncountedRows;
  private final AtomicLong storedBytes = new AtomicLong();
  private final AtomicLong rowsSetAside = new AtomicLong();
  private @Nullable BrokenInvariantException miscount;

  /**
   * Creates an empty one.
   *
   * @param maxRanges the most acked ranges that a lane's row holds itself
   * @param onDeleted hears, under the lock, of each row whose deletion has committed
   */
  public Ledger(Predicate<DestinationName> hasHistory, int maxRanges, Consumer<Locator> onDeleted) {
    this.hasHistory = hasHistory;
    this.maxRanges = maxRanges;
    this.onDeleted = onDeleted;
  }

  /** What must commit with the changes. Leaves the ledger as it is. */
  public Checkpoint rehearse(List<Change> changes, Scope scope) {
    if (scope == Scope.NONE) {
      return Checkpoint.NONE;
    }
    synchronized (lock) {
      var draft = new Draft(this);
      try {
        changes.forEach(change -> change.applyTo(draft));
        var lanes = new ArrayList<LaneRow>();
        draft
            .takeLanes(scope == Scope.COMPLETE)
            .forEach((lane, of) -> lanes.add(lane.toRow(of, maxRanges)));
        return new Checkpoint(
            draft.deletedRows, lanes, producers.takeUnwritten(draft.journal), draft.chronicle);
      } finally {
        draft.journal.undo();
      }
    }
  }

  /** Applies changes that have committed, with as much of the checkpoint as was rehearsed. */
  public void apply(List<Change> changes, Scope scope) {
    synchronized (lock) {
      var draft = new Draft(this);
      changes.forEach(change -> change.applyTo(draft));
      if (scope != Scope.NONE) {
        draft.takeLanes(scope == Scope.COMPLETE).forEach(this::written);
        producers.takeUnwritten(draft.journal);
      }
      keep(draft);
      uncountedRows = scope == Scope.COMPLETE ? 0 : uncountedRows;
    }
  }

  private void keep(Draft draft) {
    draft.journal.keep();
    draft.deletedRows.forEach(onDeleted);
    draft.recounts.forEach(found -> LOG.warn("{} The count is corrected.", found));
    uncountedRows += draft.addedRows;
    storedBytes.addAndGet(draft.addedBytes);
    rowsSetAside.addAndGet(draft.rowsSetAside);
  }

  private void written(Lane lane, Account account) {
    lane.written(account, maxRanges);
    // A cursor that is told of no message asks for none, so a count that is too low strands rows.
    boolean gapless =
        !account.isTopicsOwn()
            && lane.floor() >= account.recipient.createdAfter()
            && !lane.isVagueAbout(lane.floor() + 1);
    if (lane.isUndercounted() || (gapless && lane.totals().messages() == 0 && !lane.isDrained())) {
      String breach =
          account
              + " was owed more messages than its stored count said, and the next start counts them again";
      miscount = new BrokenInvariantException("a count covers all that is owed", breach);
    }
  }

  /** Throws once a committed batch has shown a count to be too low. */
  public void requireSoundCounts() {
    if (miscount != null) {
      throw miscount;
    }
  }

  /**
   * Loads the checkpoint.
   *
   * @param recounted what was found among the rows, for lanes whose stored count cannot be right
   * @param beyond the rows that the checkpoint may not have counted, each with its producer's mark
   */
  public void restore(
      Catalog stored, Map<LaneRow, Totals> recounted, Map<Locator, Optional<ProducerMark>> beyond) {
    synchronized (lock) {
      var draft = new Draft(this);
      producers = new Producers(stored.producers());
      stored.destinations().stream()
          .filter(row -> !row.removed())
          .forEach(draft::createDestination);
      for (SubscriptionRow row : stored.subscriptions()) {
        if (destinations.containsKey(row.destinationId())) {
          draft.subscribe(row, false);
        }
      }
      stored.lanes().forEach(row -> restore(row, draft));
      recounted.forEach(draft::correct);
      beyond.forEach(
          (row, mark) ->
              draft.count(
                  requireNonNull(destinations.get(row.destinationId())), row, mark.orElse(null)));
      destinations.values().forEach(Accounts::continueSequences);
      keep(draft);
    }
  }

  private void restore(LaneRow row, Draft draft) {
    Account account = account(row.destinationId(), row.recipientId());
    if (account != null) {
      account.lanes[row.priority()] = new Lane(row);
      draft.addedBytes += account.subscription == null ? row.owed().bytes() : 0;
    }
  }

  public boolean isCheckpointBehind() {
    synchronized (lock) {
      return !lagging.isEmpty();
    }
  }

  public boolean isCheckpointDue() {
    synchronized (lock) {
      return uncountedRows >= MAX_UNCOUNTED_ROWS;
    }
  }

  public Receipts receipts(String producerId) {
    synchronized (lock) {
      return producers.receipts(producerId);
    }
  }

  public long storedBytes() {
    return storedBytes.get();
  }

  public long rowsSetAside() {
    return rowsSetAside.get();
  }

  /** Null if the destination or subscription is not stored. */
  public @Nullable Account account(int destinationId, int recipientId) {
    synchronized (lock) {
      Accounts destination = destinations.get(destinationId);
      return destination == null ? null : destination.find(recipientId);
    }
  }
}
