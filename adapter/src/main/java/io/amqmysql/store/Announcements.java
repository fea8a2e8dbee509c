package io.amqmysql.store;

import io.amqmysql.model.Locator;
import io.amqmysql.model.Totals;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The sends that a queue has been told of, and has not yet put into its cursor. Paging must stop
 * before the first of them, or the queue would get the message twice and discard it.
 */
final class Announcements {
  /**
   * The broker completes it while holding locks of its own, so that takes no lock of the store's.
   */
  private static final class Announcement implements Runnable {
    final Locator row;
    volatile boolean over;

    Announcement(Locator row) {
      this.row = row;
    }

    @Override
    public void run() {
      over = true;
    }
  }

  private final Deque<Announcement> oldestFirst = new ArrayDeque<>();

  /** Returns what is to be run once the cursor has the message, or never will. */
  Runnable add(Locator row) {
    dropFinished();
    var announcement = new Announcement(row);
    oldestFirst.add(announcement);
    return announcement;
  }

  long firstOpenSequence() {
    dropFinished();
    return oldestFirst.isEmpty() ? Long.MAX_VALUE : oldestFirst.element().row.sequence();
  }

  /** The broker counts these messages itself, when its cursor gets them. */
  Totals subtractFrom(Totals totals) {
    Totals left = totals;
    for (Announcement announcement : oldestFirst) {
      left = announcement.over ? left : left.without(announcement.row);
    }
    return left;
  }

  private void dropFinished() {
    while (!oldestFirst.isEmpty() && oldestFirst.element().over) {
      oldestFirst.remove();
    }
  }
}
