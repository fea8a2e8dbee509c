package io.amqmysql.store;

import io.amqmysql.codec.Names;
import io.amqmysql.codec.Selector;
import io.amqmysql.model.Backlog;
import io.amqmysql.model.SubscriptionRow;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.util.SubscriptionKey;

/** A durable subscription to one topic. */
final class Subscription {
  volatile SubscriptionRow row;
  final Inbox inbox;
  final SubscriberCursor cursor = new SubscriberCursor();
  private final Selector selector;

  /**
   * No message at the head of the backlog expires before this time. Guarded by the store's lock.
   */
  long nothingExpiresBeforeMillis;

  /** How many rows that head had. */
  int headRows;

  Subscription(SubscriptionRow row, Selector selector, Backlog backlog) {
    this.row = row;
    this.selector = selector;
    this.inbox = new Inbox(row.destinationId(), backlog);
  }

  boolean accepts(Message message) {
    return selector.accepts(message);
  }

  SubscriptionKey key() {
    return new SubscriptionKey(row.clientId(), row.name());
  }

  SubscriptionInfo toInfo(ActiveMQDestination topic) {
    return Names.toInfo(row, topic);
  }
}
