package io.amqmysql.ledger;

import static java.util.Objects.requireNonNull;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.DestinationRow;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.ProducerRow;
import io.amqmysql.model.Receipts;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.SubscriptionRow;
import io.amqmysql.model.Totals;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What is committed: who is owed which rows, and each producer's recent sends. Only the thread that
 * is writing a batch may use it, except where a method says otherwise.
 */
public final class Ledger {
  /** Bounds the rows that a start, or a backlog view, reads beyond the checkpoint. */
  private static final int MAX_UNCOUNTED_ROWS = 4096;

  final Map<Integer, DestinationAccounts> destinations = new ConcurrentHashMap<>();

  /** The accounts whose checkpoint lags. */
  final Set<Account> lagging = new LinkedHashSet<>();

  final Map<Integer, Totals[]> inheritances = new ConcurrentHashMap<>();
  final AtomicLong storedBytes = new AtomicLong();
  volatile Producers producers = new Producers(List.of());
  int uncountedRows;

  /** Applies changes for a batch that is about to be written. */
  public Draft draft(List<Change> changes) {
    var draft = new Draft(this);
    changes.forEach(draft::apply);
    return draft;
  }

  /** Closes the gap that a refused message leaves in its destination's sequence. */
  public void skip(List<Change> refused) {
    var draft = new Draft(this);
    for (Change change : refused) {
      if (change instanceof Change.Add add) {
        draft.skip(add.row());
      }
    }
    draft.keep();
  }

  public boolean isCheckpointBehind() {
    return !lagging.isEmpty();
  }

  public boolean isCheckpointDue() {
    return uncountedRows >= MAX_UNCOUNTED_ROWS;
  }

  /** For any thread. */
  public Receipts receipts(String producerId) {
    return producers.committed(producerId);
  }

  /** For any thread. */
  public long storedBytes() {
    return storedBytes.get();
  }

  /** For any thread. */
  public Totals stored(int destinationId) {
    DestinationAccounts destination = destinations.get(destinationId);
    return destination == null ? Totals.NONE : destination.published;
  }

  /** For any thread, once: what a new subscription inherited at each priority. */
  public List<Totals> takeInheritance(int subscriptionId) {
    return List.of(requireNonNull(inheritances.remove(subscriptionId)));
  }

  /** Loads the checkpoint. The rows beyond it are then added through a {@link #draft}. */
  public void restore(
      List<DestinationRow> stored,
      List<SubscriptionRow> subscriptions,
      List<LaneRow> lanes,
      List<ProducerRow> producerRows) {
    producers = new Producers(producerRows);
    for (DestinationRow row : stored) {
      if (!row.removed()) {
        destinations.put(row.id(), new DestinationAccounts(row.id(), row.name().topic()));
      }
    }
    for (SubscriptionRow row : subscriptions) {
      DestinationAccounts destination = destinations.get(row.destinationId());
      if (destination != null) {
        var account = new Account(destination, new Backlog(row.recipient()));
        account.closed = row.removed();
        destination.subscriptions.add(account);
      }
    }
    for (LaneRow row : lanes) {
      DestinationAccounts destination = destinations.get(row.destinationId());
      Account account = destination == null ? null : destination.find(row.recipientId());
      if (account != null) {
        account.backlog.restore(row.priority(), row.lane());
        if (row.recipientId() == Recipient.DESTINATION.id()) {
          account.destination.countedThrough[row.priority()] = row.countedThrough();
        }
      }
    }
    destinations.values().forEach(this::publish);
  }

  /** A copy, or empty if the destination or subscription is not stored. */
  public Optional<Backlog> backlog(int destinationId, int recipientId) {
    return Optional.ofNullable(destinations.get(destinationId))
        .map(destination -> destination.find(recipientId))
        .map(account -> account.backlog.copy());
  }

  void publish(DestinationAccounts destination) {
    Totals now =
        destinations.containsKey(destination.id) ? destination.rows.backlog.totals() : Totals.NONE;
    storedBytes.addAndGet(now.bytes() - destination.published.bytes());
    destination.published = now;
  }
}
