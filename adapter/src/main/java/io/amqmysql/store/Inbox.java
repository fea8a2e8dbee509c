package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.Locator;
import io.amqmysql.model.Totals;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * What a queue or one subscription is owed, as the broker sees it: with the sends and acks that are
 * still waiting to be written. Guarded by the store's lock.
 */
final class Inbox {
  final int destinationId;
  final Backlog backlog;

  /** Where the broker's paging stands: the last sequence passed, at each priority. */
  final long[] position = new long[Backlog.PRIORITIES];

  /** Acks of XA transactions that were prepared before this start, by sequence. */
  private final Map<Long, Locator> held = new HashMap<>();

  Inbox(int destinationId, Backlog backlog) {
    this.destinationId = destinationId;
    this.backlog = backlog;
  }

  int recipientId() {
    return backlog.recipient().id();
  }

  /** Returns the change to write. */
  Change.Ack ack(Locator row) {
    backlog.ack(row);
    held.remove(row.sequence());
    return new Change.Ack(recipientId(), row);
  }

  void hold(Locator row) {
    if (backlog.owes(row)) {
      held.put(row.sequence(), row);
    }
  }

  /** Returns whether the row was held. */
  boolean release(Locator row) {
    return held.remove(row.sequence()) != null;
  }

  boolean isHeld(Locator row) {
    return !held.isEmpty() && held.containsKey(row.sequence());
  }

  Totals totals() {
    Totals totals = backlog.totals();
    for (Locator row : held.values()) {
      totals = totals.without(row);
    }
    return totals;
  }

  void rewind() {
    Arrays.fill(position, 0);
  }
}
