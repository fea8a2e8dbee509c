package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.Selections;
import io.amqmysql.model.Totals;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.cursors.PendingMessageCursor;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.store.InlineListenableFuture;
import org.apache.activemq.store.ListenableFuture;
import org.apache.activemq.store.MessageRecoveryListener;
import org.apache.activemq.store.MessageStoreSubscriptionStatistics;
import org.apache.activemq.store.TopicMessageStore;
import org.apache.activemq.util.SubscriptionKey;
import org.jspecify.annotations.Nullable;

/** One topic's messages, each stored once for all the durable subscriptions that want it. */
final class TopicStore extends DestinationStore implements TopicMessageStore {

  final Subscriptions subscriptions;
  private final ExpiryBrowse expiryBrowse = new ExpiryBrowse(this);
  private final AtomicBoolean notifying = new AtomicBoolean();

  /** By sequence, the rows that the topic has yet to offer to its subscriptions. */
  private final Map<Long, CompletableFuture<Boolean>> dispatching = new ConcurrentHashMap<>();

  TopicStore(Destinations destinations, int id, DestinationName name, Backlog rows) {
    super(destinations, id, name, rows);
    this.subscriptions = new Subscriptions(shared, this);
  }

  @Override
  List<Inbox> inboxes() {
    return subscriptions.all().stream().map(subscription -> subscription.inbox).toList();
  }

  @Override
  void select(Send send) {
    send.asked = subscriptions.all();
    send.wanting =
        send.asked.stream().filter(subscription -> subscription.accepts(send.message)).toList();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  @Nullable Locator place(Send send) {
    if (send.asked != subscriptions.all()) {
      select(send);
    }
    if (send.wanting.isEmpty()) {
      return null;
    }
    Locator row = nextLocator(send, selections(send));
    dispatching.put(row.sequence(), new CompletableFuture<>());
    long expiresMillis = send.content.expiresMillis();
    for (Subscription subscription : send.wanting) {
      subscription.inbox.backlog.add(row);
      subscription.cursor.sentTo(send.message.getRegionDestination());
      if (expiresMillis > 0) {
        subscription.nothingExpiresBeforeMillis =
            Math.min(subscription.nothingExpiresBeforeMillis, expiresMillis);
      }
    }
    return row;
  }

  private static Selections selections(Send send) {
    List<Subscription> selective =
        send.wanting.stream().filter(subscription -> subscription.row.selector() != null).toList();
    return selective.isEmpty()
        ? Selections.NONE
        : new Selections(
            selective.stream().mapToInt(subscription -> subscription.row.id()).toArray(),
            selective.stream()
                .mapToLong(subscription -> subscription.inbox.backlog.last(send.priority))
                .toArray());
  }

  @Override
  void dropRepeat(Message message) {
    message.setTargetConsumerId(NOBODY);
  }

  // A topic dispatches on its own, and rewinds its cursors after a recovered transaction.
  @Override
  void settled(Send send, Locator row, boolean committed) {}

  @Override
  void nudgeBroker() {}

  @Override
  void redeliver(Locator row) {}

  @Override
  void clear() {
    subscriptions.clear();
  }

  @Override
  Totals totals() {
    return shared.ledger().stored(id());
  }

  @Override
  Scan browse() {
    synchronized (shared.lock()) {
      Backlog held =
          Backlog.spanning(
              Recipient.DESTINATION, inboxes().stream().map(inbox -> inbox.backlog).toList());
      return Scan.fromStart(shared, new Inbox(id(), held), prioritizedMessages)
          .ofUnstoredInbox(this::isOwed);
    }
  }

  @Override
  public ListenableFuture<Object> asyncAddTopicMessage(
      ConnectionContext context, Message message, boolean canOptimize) throws IOException {
    return asyncAddTopicMessage(context, message);
  }

  @Override
  public ListenableFuture<Object> asyncAddTopicMessage(ConnectionContext context, Message message)
      throws IOException {
    Submitted submitted = send(context, message);
    if (message.isInTransaction()) {
      return FUTURE;
    }
    // The topic asks for the result right after its dispatch.
    Object row = message.getMessageId().getEntryLocator();
    Runnable onDispatched = row instanceof Locator stored ? () -> dispatched(stored) : () -> {};
    if (submitted != null) {
      return new TopicCommit(
          shared.sequencer(),
          submitted.ticket(),
          message.getRegionDestination(),
          notifying,
          onDispatched);
    }
    return new InlineListenableFuture() {
      @Override
      public @Nullable Object get() {
        onDispatched.run();
        return null;
      }
    };
  }

  /** A topic never calls this, so no dispatch follows. */
  @Override
  public void addMessage(ConnectionContext context, Message message) throws IOException {
    super.addMessage(context, message);
    if (message.getMessageId().getEntryLocator() instanceof Locator row) {
      dispatched(row);
    }
  }

  @Override
  void dispatched(Locator row) {
    CompletableFuture<Boolean> dispatch = dispatching.remove(row.sequence());
    if (dispatch != null) {
      dispatch.complete(true);
    }
  }

  @Override
  public void acknowledge(
      ConnectionContext context,
      String clientId,
      String subscriptionName,
      MessageId messageId,
      @Nullable MessageAck ack)
      throws IOException {
    Subscription subscription = subscriptions.find(clientId, subscriptionName);
    if (subscription == null) {
      return;
    }
    if (messageId.getEntryLocator() == null
        && !name.name().equals(subscription.row.subscribedTo())) {
      ackInAnyTopic(subscription, messageId, ack);
    } else {
      ack(subscription, findRow(subscription.inbox, messageId), messageId, ack);
    }
  }

  /** A cursor that spools to disk also forgets from which of a wildcard's topics a message came. */
  private void ackInAnyTopic(Subscription here, MessageId messageId, @Nullable MessageAck ack)
      throws IOException {
    var places = new LinkedHashMap<>(Map.of(this, here));
    for (TopicStore topic : destinations.topics()) {
      Subscription there = topic.subscriptions.find(here.row.clientId(), here.row.name());
      if (there != null) {
        places.put(topic, there);
      }
    }
    for (boolean ahead : List.of(true, false)) {
      for (Map.Entry<TopicStore, Subscription> place : places.entrySet()) {
        var search = new IdSearch(place.getKey(), place.getValue().inbox);
        Locator row = ahead ? search.findAhead(messageId) : search.findFromStart(messageId);
        if (row != null) {
          place.getKey().ack(place.getValue(), row, messageId, ack);
          return;
        }
      }
    }
  }

  private void ack(
      Subscription subscription,
      @Nullable Locator row,
      MessageId messageId,
      @Nullable MessageAck ack)
      throws IOException {
    Inbox inbox = subscription.inbox;
    // Paging can overtake the dispatch, which the broker then takes for a second copy.
    if (row == null
        || !inbox.backlog.recipient().wants(row)
        || (Twins.isVerdict(ack) && !Twins.exist(this, inbox, row, messageId))) {
      return;
    }
    synchronized (shared.lock()) {
      subscription.nothingExpiresBeforeMillis = 0;
    }
    ack(inbox, row, messageId, ack);
  }

  /** Only management tools call this, to take a message from every subscription. */
  @Override
  public void removeMessage(ConnectionContext context, MessageAck ack) throws IOException {
    Locator row = findRow(ack.getLastMessageId());
    if (row != null) {
      removeForAll(row, null);
    }
  }

  @Override
  public void recoverNextMessages(
      String clientId, String subscriptionName, int max, MessageRecoveryListener listener)
      throws Exception {
    Subscription subscription = subscriptions.find(clientId, subscriptionName);
    if (subscription == null) {
      return;
    }
    int rows = subscription.cursor.pageSize(max);
    var scan =
        new Scan(
            shared, subscription.inbox, subscription.inbox.position, prioritizedMessages, rows);
    Set<Long> inFlight = InFlight.of(listener, id());
    MessageId beingAcked = InFlight.beingAcked(listener);
    int handed = 0;
    do {
      MessageRow row = scan.next();
      if (row == null) {
        return;
      }
      Message message =
          inFlight.contains(row.locator().sequence()) ? null : loadOrPutBack(row, scan::putBack);
      if (message != null
          && !message.getMessageId().equals(beingAcked)
          && !isInheritedMiss(subscription, row.locator(), message)) {
        CompletableFuture<Boolean> dispatch = dispatching.get(row.locator().sequence());
        if (dispatch != null && listener instanceof PendingMessageCursor cursor) {
          subscription.cursor.pagedBefore(dispatch, cursor);
        }
        if (listener.recoverMessage(message)) {
          handed++;
        } else if (SubscriberCursor.remembers(listener, message.getMessageId())
            && Twins.exist(this, subscription.inbox, row.locator(), message.getMessageId())) {
          // The cursor skips a second copy in silence, and a restart would deliver it.
          ack(subscription.inbox, row.locator(), message.getMessageId(), null);
        }
      }
    } while (handed == 0 || (handed < rows && listener.hasSpace()));
  }

  /** The broker skips a miss while paging without acking it, which would keep its row for ever. */
  private boolean isInheritedMiss(Subscription subscription, Locator row, Message message)
      throws IOException {
    if (subscription.inbox.backlog.recipient().wasSelectorApplied(row)
        || subscription.accepts(message)) {
      return false;
    }
    ack(subscription.inbox, row, message.getMessageId(), null);
    return true;
  }

  @Override
  public void recoverSubscription(
      String clientId, String subscriptionName, MessageRecoveryListener listener) throws Exception {
    Subscription subscription = subscriptions.find(clientId, subscriptionName);
    if (subscription == null) {
      return;
    }
    Scan scan = Scan.fromStart(shared, subscription.inbox, prioritizedMessages);
    for (MessageRow row = scan.next(); row != null && listener.hasSpace(); row = scan.next()) {
      Message message = load(row);
      if (message != null && !isInheritedMiss(subscription, row.locator(), message)) {
        identify(row, message);
        listener.recoverMessage(message);
      }
    }
  }

  @Override
  public void recover(MessageRecoveryListener listener) throws Exception {
    if (ExpiryBrowse.isCaller()) {
      expiryBrowse.recover(listener);
    } else {
      super.recover(listener);
    }
  }

  @Override
  public Map<SubscriptionKey, List<Message>> recoverExpired(
      Set<SubscriptionKey> keys, int max, MessageRecoveryListener listener) throws Exception {
    var scan = new ExpiryScan(this, listener);
    var expired = new HashMap<SubscriptionKey, List<Message>>();
    for (Subscription subscription : subscriptions.all()) {
      List<Message> messages =
          keys.contains(subscription.key()) ? scan.expired(subscription, max) : List.of();
      if (!messages.isEmpty()) {
        expired.put(subscription.key(), messages);
      }
    }
    return expired;
  }

  @Override
  public void resetBatching(String clientId, String subscriptionName) {
    Subscription subscription = subscriptions.find(clientId, subscriptionName);
    if (subscription != null) {
      synchronized (shared.lock()) {
        subscription.inbox.rewind();
      }
      subscription.cursor.rewound(subscription.key());
    }
  }

  /** A topic is paged for each subscription, and has no position of its own. */
  @Override
  public void resetBatching() {}

  @Override
  public void recoverNextMessages(int max, MessageRecoveryListener listener) {
    throw new UnsupportedOperationException("A topic is paged for each subscription");
  }

  @Override
  public int getMessageCount(String clientId, String subscriptionName) {
    Subscription subscription = subscriptions.find(clientId, subscriptionName);
    int messages = totalsOf(subscription).messagesAsInt();
    if (subscription != null) {
      subscription.cursor.counted(messages);
    }
    return messages;
  }

  @Override
  public long getMessageSize(String clientId, String subscriptionName) {
    return totalsOf(subscriptions.find(clientId, subscriptionName)).bytes();
  }

  private Totals totalsOf(@Nullable Subscription subscription) {
    synchronized (shared.lock()) {
      return subscription == null ? Totals.NONE : subscription.inbox.totals();
    }
  }

  @Override
  public MessageStoreSubscriptionStatistics getMessageStoreSubStatistics() {
    return new LiveSubscriptionStatistics(
        keys ->
            subscriptions.all().stream()
                .filter(subscription -> keys.test(subscription.key().toString()))
                .map(this::totalsOf)
                .reduce(Totals.NONE, Totals::plus));
  }

  @Override
  public @Nullable SubscriptionInfo lookupSubscription(String clientId, String subscriptionName) {
    Subscription subscription = subscriptions.find(clientId, subscriptionName);
    return subscription == null ? null : subscription.toInfo(destination);
  }

  @Override
  public SubscriptionInfo[] getAllSubscriptions() {
    return subscriptions.all().stream()
        .map(subscription -> subscription.toInfo(destination))
        .toArray(SubscriptionInfo[]::new);
  }

  @Override
  public void addSubscription(SubscriptionInfo info, boolean retroactive) throws IOException {
    subscriptions.subscribe(info, retroactive);
  }

  @Override
  public void deleteSubscription(String clientId, String subscriptionName) throws IOException {
    subscriptions.unsubscribe(clientId, subscriptionName);
  }
}
