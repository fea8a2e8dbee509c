package io.amqmysql.transfer;

import io.amqmysql.store.BulkContext;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.store.MessageStore;
import org.apache.activemq.store.TopicMessageStore;
import org.apache.activemq.store.TransactionStore;
import org.apache.activemq.util.SubscriptionKey;
import org.jspecify.annotations.Nullable;

/** Fills a store by the calls that a broker would make, so that it keeps its own books. */
abstract class StoreSink implements Sink {
  private final ConnectionContext context = new BulkContext();
  private final Map<ActiveMQDestination, MessageStore> stores = new HashMap<>();
  private final Map<ActiveMQDestination, List<SubscriptionKey>> subscribers = new HashMap<>();
  private final Set<XATransactionId> transactions = new LinkedHashSet<>();

  abstract MessageStore open(ActiveMQDestination destination) throws Exception;

  /** Whether the add that has just returned gave the message a place. */
  abstract boolean wasStored(MessageId id);

  private MessageStore store(ActiveMQDestination destination) throws Exception {
    MessageStore store = stores.get(destination);
    if (store == null) {
      store = open(destination);
      stores.put(destination, store);
    }
    return store;
  }

  @Override
  public void destination(ActiveMQDestination destination, List<SubscriptionInfo> subscriptions)
      throws Exception {
    MessageStore store = store(destination);
    for (SubscriptionInfo info : subscriptions) {
      ((TopicMessageStore) store).addSubscription(info, false);
    }
    subscribers.put(destination, subscribersOf(store));
  }

  static List<SubscriptionKey> subscribersOf(MessageStore store) throws IOException {
    return store instanceof TopicMessageStore topic
        ? Stream.of(topic.getAllSubscriptions()).map(SubscriptionKey::new).toList()
        : List.of();
  }

  /** A topic owes a new message to every subscription, so those without a claim ack it at once. */
  @Override
  public boolean message(ActiveMQDestination destination, Message message, List<Claim> claims)
      throws Exception {
    MessageStore store = store(destination);
    add(store, message, null);
    MessageId id = message.getMessageId();
    if (!wasStored(id)) {
      return false;
    }
    var done = new HashSet<>(subscribers.getOrDefault(destination, List.of()));
    for (Claim claim : claims) {
      done.remove(claim.subscription());
      if (claim.ackedBy() != null) {
        transactions.add(claim.ackedBy());
        ack(store, claim.subscription(), id, claim.ackedBy());
      }
    }
    for (SubscriptionKey subscription : done) {
      ack(store, subscription, id, null);
    }
    return true;
  }

  @Override
  public void preparedSend(XATransactionId xid, ActiveMQDestination destination, Message message)
      throws Exception {
    transactions.add(xid);
    add(store(destination), message, xid);
  }

  /** Call after the last message. */
  final void prepareTransactions(TransactionStore store) throws IOException {
    for (XATransactionId xid : transactions) {
      store.prepare(xid);
    }
  }

  void add(MessageStore store, Message message, @Nullable XATransactionId xid) throws IOException {
    // A stored message still names the transaction that it was once sent in.
    message.setTransactionId(xid);
    message.setResponseRequired(false);
    store.addMessage(context, message);
  }

  final void ack(
      MessageStore store,
      @Nullable SubscriptionKey subscription,
      MessageId id,
      @Nullable XATransactionId xid)
      throws IOException {
    var ack = new MessageAck();
    ack.setAckType(MessageAck.STANDARD_ACK_TYPE);
    ack.setDestination(store.getDestination());
    ack.setMessageID(id);
    ack.setTransactionId(xid);
    if (subscription == null) {
      store.removeMessage(context, ack);
    } else {
      ((TopicMessageStore) store)
          .acknowledge(
              context, subscription.getClientId(), subscription.getSubscriptionName(), id, ack);
    }
  }
}
