package io.amqmysql.ledger;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Locator;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.Totals;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A destination's accounts: one for its rows and, on a topic, one for each subscription. */
final class DestinationAccounts {
  final int id;
  final boolean topic;
  final Account rows;

  /** In the order of their ids. */
  final List<Account> subscriptions = new ArrayList<>();

  final long[] countedThrough = new long[Backlog.PRIORITIES];

  /** The rows as last committed, for other threads to read. */
  volatile Totals published = Totals.NONE;

  DestinationAccounts(int id, boolean topic) {
    this.id = id;
    this.topic = topic;
    this.rows = new Account(this, new Backlog(Recipient.DESTINATION));
  }

  @Nullable Account find(int recipientId) {
    if (recipientId == Recipient.DESTINATION.id()) {
      return rows;
    }
    int index = indexOf(recipientId);
    return index < 0 ? null : subscriptions.get(index);
  }

  /** Starts with the next subscription, which is the likeliest not to have acked yet. */
  boolean isOwedToOthers(Locator row, Account acker) {
    int start = indexOf(acker.recipientId());
    for (int i = 1; i < subscriptions.size(); i++) {
      if (subscriptions.get((start + i) % subscriptions.size()).backlog.owes(row)) {
        return true;
      }
    }
    return false;
  }

  /** The sequence through which no subscription holds a row. */
  long commonFloor(int priority) {
    long floor = rows.backlog.last(priority);
    for (Account subscription : subscriptions) {
      if (!subscription.backlog.isDrained(priority)) {
        floor = Math.min(floor, subscription.backlog.lane(priority).floor());
      }
    }
    return floor;
  }

  private int indexOf(int recipientId) {
    int low = 0;
    int high = subscriptions.size() - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int found = subscriptions.get(middle).recipientId();
      if (found == recipientId) {
        return middle;
      } else if (found < recipientId) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -1;
  }
}
