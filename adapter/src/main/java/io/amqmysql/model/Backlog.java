package io.amqmysql.model;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** What one recipient is owed, at every priority. Not thread-safe. */
public final class Backlog {
  public static final int PRIORITIES = 10;

  private final Recipient recipient;
  private final @Nullable Lane[] lanes = new @Nullable Lane[PRIORITIES];

  public Backlog(Recipient recipient) {
    this.recipient = recipient;
  }

  public Backlog copy() {
    var copy = new Backlog(recipient);
    for (int priority = 0; priority < PRIORITIES; priority++) {
      Lane lane = lanes[priority];
      copy.lanes[priority] = lane == null ? null : lane.copy();
    }
    return copy;
  }

  /** Every row of a topic that some subscription may still hold, not yet counted. */
  public static Backlog spanning(Recipient recipient, Collection<Backlog> subscriptions) {
    var span = new Backlog(recipient);
    for (int priority = 0; priority < PRIORITIES; priority++) {
      long floor = Long.MAX_VALUE;
      long last = 0;
      for (Backlog subscription : subscriptions) {
        if (!subscription.isDrained(priority)) {
          floor = Math.min(floor, subscription.lane(priority).floor());
          last = Math.max(last, subscription.lane(priority).last());
        }
      }
      if (last > 0) {
        span.lanes[priority] = new Lane(floor, new RangeSet(), last, Totals.NONE);
      }
    }
    return span;
  }

  public Recipient recipient() {
    return recipient;
  }

  public Lane lane(int priority) {
    Lane lane = lanes[priority];
    if (lane == null) {
      lane = new Lane();
      lanes[priority] = lane;
    }
    return lane;
  }

  public void restore(int priority, Lane lane) {
    lanes[priority] = lane;
  }

  /** The highest sequence seen at a priority, or 0. */
  public long last(int priority) {
    Lane lane = lanes[priority];
    return lane == null ? 0 : lane.last();
  }

  public boolean isDrained(int priority) {
    Lane lane = lanes[priority];
    return lane == null || lane.isDrained();
  }

  public boolean isUndercounted() {
    for (Lane lane : lanes) {
      if (lane != null && lane.isUndercounted()) {
        return true;
      }
    }
    return false;
  }

  public boolean owesUncounted() {
    for (Lane lane : lanes) {
      if (lane != null && lane.totals().messages() == 0 && !lane.isDrained()) {
        return true;
      }
    }
    return false;
  }

  public Totals totals() {
    Totals sum = Totals.NONE;
    for (Lane lane : lanes) {
      sum = lane == null ? sum : sum.plus(lane.totals());
    }
    return sum;
  }

  /** Whether the row is for this recipient and beyond all that it has counted. */
  public boolean lacks(Locator row) {
    return row.sequence() > Math.max(recipient.createdAfter(), last(row.priority()))
        && recipient.wants(row);
  }

  public boolean owes(Locator row) {
    Lane lane = lanes[row.priority()];
    return lane != null && lane.owes(row.sequence()) && recipient.wants(row);
  }

  public void add(Locator row) {
    lane(row.priority()).add(row.sequence(), row.sizeBytes());
  }

  /** Changes nothing if the row was not owed. */
  public void ack(Locator row) {
    if (!owes(row)) {
      return;
    }
    Lane lane = lane(row.priority());
    lane.uncount(row.sizeBytes());
    lane.settle(recipient.previous(row), row.sequence());
  }
}
