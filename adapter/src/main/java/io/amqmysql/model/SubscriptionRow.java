package io.amqmysql.model;

import org.jspecify.annotations.Nullable;

/**
 * A durable subscription to one topic. A wildcard subscription has one for each topic it matches.
 *
 * @param subscribedTo the topic or pattern that the client named
 * @param removed whether it is unsubscribed, and only waits for its messages to be swept away
 */
public record SubscriptionRow(
    int id,
    int destinationId,
    String clientId,
    String name,
    @Nullable String selector,
    boolean noLocal,
    @Nullable String subscribedTo,
    long createdAfter,
    boolean removed) {

  public Recipient recipient() {
    return new Recipient(id, createdAfter, selector != null);
  }
}
