package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.Lane;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.Totals;
import io.amqmysql.tables.Span;
import java.io.IOException;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Walks the rows that an inbox is owed, from memory where it can and else from the database. */
final class Scan {
  /** The broker asks for few rows at a time, so a read fetches several times as many. */
  private static final int READ_AHEAD = 5;

  private static final int MIN_READ_ROWS = 100;

  private final Shared shared;
  private final Inbox inbox;
  private final long[] position;
  private final boolean byPriority;
  private final int readRows;
  private LongSupplier limit = () -> Long.MAX_VALUE;
  private boolean recordsGaps = true;
  private Predicate<Locator> included = row -> true;

  /** The next row at each priority, held here so that the cache may evict it. */
  private final @Nullable MessageRow[] heads = new @Nullable MessageRow[Backlog.PRIORITIES];

  private @Nullable Span toRead;
  private boolean metUncommitted;
  private long earliestExpiryMillis = Long.MAX_VALUE;

  /** Continues from a position, and advances it past each row that {@link #next} returns. */
  Scan(Shared shared, Inbox inbox, long[] position, boolean byPriority, int wantedRows) {
    this.shared = shared;
    this.inbox = inbox;
    this.position = position;
    this.byPriority = byPriority;
    this.readRows =
        (int) Math.min(Integer.MAX_VALUE, Math.max(MIN_READ_ROWS, (long) wantedRows * READ_AHEAD));
  }

  /** Starts at the beginning, and leaves the broker's paging where it is. */
  static Scan fromStart(Shared shared, Inbox inbox, boolean byPriority) {
    return new Scan(shared, inbox, new long[Backlog.PRIORITIES], byPriority, MIN_READ_ROWS);
  }

  /** Ends before a sequence, which is asked for with the lock held. */
  Scan before(LongSupplier sequence) {
    limit = sequence;
    return this;
  }

  /** For an inbox that is made up for this scan, and is not stored. */
  Scan ofUnstoredInbox(Predicate<Locator> rows) {
    included = rows;
    recordsGaps = false;
    return this;
  }

  @Nullable MessageRow next() throws IOException {
    while (true) {
      Span span;
      Totals owed = Totals.NONE;
      synchronized (shared.lock()) {
        toRead = null;
        metUncommitted = false;
        MessageRow row = choose();
        span = toRead;
        if (span != null) {
          owed = inbox.backlog.lane(span.priority()).totals();
        } else if (row != null || !metUncommitted) {
          if (row == null) {
            return null;
          }
          position[row.locator().priority()] = row.locator().sequence();
          if (!inbox.isHeld(row.locator()) && included.test(row.locator())) {
            if (row.expiresMillis() > 0) {
              earliestExpiryMillis = Math.min(earliestExpiryMillis, row.expiresMillis());
            }
            return row;
          }
          continue;
        }
      }
      if (span != null) {
        take(span, shared.rows().page(span, inbox.backlog.recipient(), owed, readRows));
      } else if (!shared.sequencer().flushUnlessBlocked()) {
        // Only the commit of the hidden row will have the broker ask for those behind it.
        return null;
      }
    }
  }

  /** Among the rows returned so far, or Long.MAX_VALUE if none of them expires. */
  long earliestExpiryMillis() {
    return earliestExpiryMillis;
  }

  /** Makes the row that was returned last the next one again, after it could not be loaded. */
  void putBack(MessageRow row) {
    synchronized (shared.lock()) {
      position[row.locator().priority()] = row.locator().sequence() - 1;
    }
  }

  private @Nullable MessageRow choose() {
    long before = limit.getAsLong();
    MessageRow best = null;
    for (int priority = Backlog.PRIORITIES - 1; priority >= 0; priority--) {
      MessageRow head = head(priority, before);
      if (toRead != null) {
        return null;
      }
      if (head != null && head.locator().sequence() < before) {
        if (byPriority) {
          return head;
        }
        best = best == null || head.locator().sequence() < best.locator().sequence() ? head : best;
      }
    }
    return best;
  }

  private @Nullable MessageRow head(int priority, long before) {
    long last = inbox.backlog.last(priority);
    if (position[priority] >= last) {
      return null;
    }
    long at = inbox.backlog.lane(priority).skipSettled(position[priority]);
    if (at >= last) {
      return null;
    }
    MessageRow kept = heads[priority];
    if (kept != null
        && kept.locator().sequence() > at
        && previous(kept.locator()) <= at
        && inbox.backlog.owes(kept.locator())) {
      return kept;
    }
    long readThrough = last;
    for (CachedRow cached : shared.cache().after(inbox.destinationId, priority, at)) {
      if (inbox.backlog.owes(cached.locator())) {
        readThrough = previous(cached.locator());
        if (readThrough <= at) {
          boolean hidden = cached.state == CachedRow.State.HIDDEN;
          metUncommitted |= hidden && cached.locator().sequence() < before;
          heads[priority] = hidden ? null : cached.row;
          return heads[priority];
        }
        break;
      }
    }
    toRead = new Span(inbox.destinationId, priority, at, readThrough);
    return null;
  }

  private long previous(Locator row) {
    return inbox.backlog.recipient().previous(row);
  }

  private void take(Span span, StoredRows.Page page) {
    synchronized (shared.lock()) {
      heads[span.priority()] = null;
      long at = span.after();
      for (MessageRow row : page.rows()) {
        Locator locator = row.locator();
        if (inbox.backlog.owes(locator)) {

          closeGap(span, at, previous(locator));
          shared.cache().add(new CachedRow(row, CachedRow.State.COMMITTED, null));
          heads[span.priority()] = heads[span.priority()] == null ? row : heads[span.priority()];
          at = locator.sequence();
        }
      }
      closeGap(span, at, page.through());
    }
  }

  /**
   * Rows are missing when someone deleted them by hand, or before a retroactive subscription was
   * made.
   */
  private void closeGap(Span span, long after, long through) {
    Lane lane = inbox.backlog.lane(span.priority());
    if (lane.skipSettled(after) < through) {
      lane.settle(after, through);
      if (recordsGaps) {
        shared
            .unheardAcks()
            .submit(
                new Change.Settle(
                    span.destinationId(), inbox.recipientId(), span.priority(), after, through));
      }
    }
  }
}
