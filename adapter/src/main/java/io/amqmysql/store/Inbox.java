package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.Locator;
import io.amqmysql.model.Totals;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.activemq.ActiveMQMessageAuditNoSync;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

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

  /** The ids of the messages acked lately, as many as the broker's cursor remembers. */
  private @Nullable ActiveMQMessageAuditNoSync consumed;

  /** The rows that a search by id has passed, and where it stopped. */
  final Map<MessageId, Locator> searched = new HashMap<>();

  final long[] searchPosition = new long[Backlog.PRIORITIES];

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

  void rememberConsumed(MessageId id) {
    if (consumed == null) {
      consumed =
          new ActiveMQMessageAuditNoSync(
              BaseDestination.MAX_AUDIT_DEPTH, BaseDestination.MAX_PRODUCERS_TO_AUDIT);
    }
    consumed.isDuplicate(id);
    if (!searched.isEmpty()) {
      searched.remove(id);
    }
  }

  boolean hasConsumed(MessageId id) {
    if (consumed == null) {
      return false;
    }
    boolean known = consumed.isDuplicate(id);
    if (!known) {
      consumed.rollback(id); // Asking has recorded it.
    }
    return known;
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
