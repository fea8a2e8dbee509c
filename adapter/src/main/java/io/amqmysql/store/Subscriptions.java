package io.amqmysql.store;

import static java.util.Objects.requireNonNull;

import io.amqmysql.codec.Names;
import io.amqmysql.codec.Selector;
import io.amqmysql.codec.UnknownNoLocal;
import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.SubscriptionRow;
import io.amqmysql.model.Totals;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.util.SubscriptionKey;
import org.jspecify.annotations.Nullable;

/** A topic's durable subscriptions. Changed under the store's lock, and readable without it. */
final class Subscriptions {
  private final Shared shared;
  private final DestinationStore topic;
  private final Map<SubscriptionKey, Subscription> byKey = new ConcurrentHashMap<>();

  /** Replaced on every change, so that its identity tells whether there has been one. */
  private volatile List<Subscription> inIdOrder = List.of();

  Subscriptions(Shared shared, DestinationStore topic) {
    this.shared = shared;
    this.topic = topic;
  }

  List<Subscription> all() {
    return inIdOrder;
  }

  @Nullable Subscription find(String clientId, String name) {
    return byKey.get(new SubscriptionKey(clientId, name));
  }

  void put(List<Subscription> subscriptions) {
    subscriptions.forEach(subscription -> byKey.put(subscription.key(), subscription));
    relist();
  }

  void clear() {
    byKey.clear();
    relist();
  }

  private void drop(Subscription subscription) {
    byKey.remove(subscription.key(), subscription);
    relist();
  }

  private void relist() {
    inIdOrder =
        byKey.values().stream()
            .sorted(Comparator.comparingInt(subscription -> subscription.row.id()))
            .toList();
  }

  static void requireStorable(
      @Nullable String clientId, @Nullable String name, @Nullable String selector)
      throws IOException {
    Names.requireStorable("client id", clientId);
    Names.requireStorable("subscription name", name);
    Names.requireStorable("selector", selector);
  }

  /** Replaces any subscription of the same name. */
  void subscribe(SubscriptionInfo info, boolean retroactive) throws IOException {
    requireStorable(info.getClientId(), info.getSubscriptionName(), info.getSelector());
    var creation = new Creation(info, new Selector(info.getSelector()), retroactive);
    unsubscribe(info.getClientId(), info.getSubscriptionName());
    change(List.of(creation));
  }

  boolean lacksNoLocal(SubscriptionKey key) {
    Subscription subscription = byKey.get(key);
    return subscription != null && subscription.row.noLocal() == null;
  }

  void setNoLocal(SubscriptionKey key, boolean noLocal) throws IOException {
    Subscription subscription = byKey.get(key);
    if (subscription != null) {
      SubscriptionRow row = subscription.row;
      change(
          List.of(
              Step.of(new Change.LearnNoLocal(row.destinationId(), row.id(), noLocal)),
              Step.onCommit(() -> subscription.row = row.withNoLocal(noLocal))));
    }
  }

  /** After a failure the broker would go on as if the change had been made, so none may fail. */
  private void change(List<Step> steps) throws IOException {
    shared.sequencer().insist(() -> topic.gate.closedFor(() -> shared.sequencer().run(steps)));
  }

  void unsubscribe(String clientId, String name) throws IOException {
    Subscription subscription = find(clientId, name);
    if (subscription != null) {
      change(List.of(new Ending(subscription)));
    }
  }

  private final class Creation implements Step {
    private final SubscriptionInfo info;
    private final Selector selector;
    private final boolean retroactive;
    private @Nullable Subscription created;

    Creation(SubscriptionInfo info, Selector selector, boolean retroactive) {
      this.info = info;
      this.selector = selector;
      this.retroactive = retroactive;
    }

    @Override
    public void accept(List<Change> changes) {
      var key = new SubscriptionKey(info);
      ActiveMQDestination subscribedTo = info.getSubscribedDestination();
      var row =
          new SubscriptionRow(
              shared.lastId().incrementAndGet(),
              topic.id(),
              key.getClientId(),
              key.getSubscriptionName(),
              info.getSelector(),
              info instanceof UnknownNoLocal ? null : info.isNoLocal(),
              subscribedTo == null ? null : subscribedTo.getPhysicalName(),
              topic.lastSequence(),
              false);
      Backlog backlog =
          Backlog.spanning(
              row.recipient(),
              retroactive
                  ? inIdOrder.stream().map(other -> other.inbox.backlog).toList()
                  : List.of());
      created = new Subscription(row, selector, backlog);
      put(List.of(created));
      changes.add(new Change.Subscribe(row, backlog.copy()));
    }

    @Override
    public void finish(boolean committed) {
      Subscription subscription = requireNonNull(created);
      if (!committed) {
        drop(subscription);
        return;
      }
      List<Totals> inheritance = shared.ledger().takeInheritance(subscription.row.id());
      for (int priority = 0; priority < Backlog.PRIORITIES; priority++) {
        if (inheritance.get(priority).messages() > 0) {
          subscription.inbox.backlog.lane(priority).inherit(inheritance.get(priority));
        }
      }
    }
  }

  private final class Ending implements Step {
    private final Subscription subscription;

    Ending(Subscription subscription) {
      this.subscription = subscription;
    }

    @Override
    public void accept(List<Change> changes) {
      drop(subscription);
      changes.add(new Change.Unsubscribe(subscription.row.destinationId(), subscription.row.id()));
    }

    @Override
    public void finish(boolean committed) {
      if (committed) {
        // As committed: an ack that MySQL has refused so far must not leave its row behind.
        int topicId = subscription.row.destinationId();
        shared
            .ledger()
            .backlog(topicId, subscription.row.id())
            .ifPresent(owed -> shared.sweeper().sweepSubscription(topicId, owed));
      } else {
        put(List.of(subscription));
      }
    }
  }
}
