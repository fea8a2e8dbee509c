package io.amqmysql.store;

import io.amqmysql.codec.Names;
import io.amqmysql.model.Backlog;
import io.amqmysql.model.SubscriptionRow;
import java.io.IOException;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.filter.BooleanExpression;
import org.apache.activemq.filter.NonCachedMessageEvaluationContext;
import org.apache.activemq.selector.SelectorParser;
import org.apache.activemq.util.SubscriptionKey;
import org.jspecify.annotations.Nullable;

/** A durable subscription to one topic. */
final class Subscription {
  final SubscriptionRow row;
  final Inbox inbox;
  final SubscriberCursor cursor = new SubscriberCursor();
  private final @Nullable BooleanExpression selector;

  /**
   * No message at the head of the backlog expires before this time. Guarded by the store's lock.
   */
  long nothingExpiresBeforeMillis;

  Subscription(SubscriptionRow row, @Nullable BooleanExpression selector, Backlog backlog) {
    this.row = row;
    this.selector = selector;
    this.inbox = new Inbox(row.destinationId(), backlog);
  }

  static @Nullable BooleanExpression parse(@Nullable String selector) throws IOException {
    try {
      return selector == null ? null : SelectorParser.parse(selector);
    } catch (Exception e) { // Naming the JMS exception would tie the jar to javax or to jakarta.
      throw new IOException("A durable subscription's selector is invalid: " + e.getMessage(), e);
    }
  }

  /** In doubt the message is kept, and the broker's own verdict decides. */
  boolean accepts(Message message) {
    if (selector == null) {
      return true;
    }
    var context = new NonCachedMessageEvaluationContext();
    context.setDestination(message.getDestination());
    context.setMessageReference(message);
    try {
      return selector.matches(context);
    } catch (Exception cannotTell) {
      return true;
    }
  }

  SubscriptionKey key() {
    return new SubscriptionKey(row.clientId(), row.name());
  }

  SubscriptionInfo toInfo(ActiveMQDestination topic) {
    return Names.toInfo(row, topic);
  }
}
