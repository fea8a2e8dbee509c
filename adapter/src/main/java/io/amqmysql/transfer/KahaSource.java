package io.amqmysql.transfer;

import io.amqmysql.transfer.Sink.Claim;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.filter.DestinationFilter;
import org.apache.activemq.store.MessageRecoveryListener;
import org.apache.activemq.store.MessageStore;
import org.apache.activemq.store.TopicMessageStore;
import org.apache.activemq.store.kahadb.KahaDBStore;
import org.apache.activemq.util.SubscriptionKey;
import org.jspecify.annotations.Nullable;

/** The messages, subscriptions and prepared transactions of a KahaDB folder. */
public final class KahaSource extends Source {
  private record PreparedSend(XATransactionId xid, Message message) {}

  private record PreparedAck(XATransactionId xid, MessageAck ack) {}

  private final String description;
  private final @Nullable KahaFolder original;
  private final BrokerService broker = new BrokerService();
  private final KahaDBStore store;
  private final List<ActiveMQDestination> destinations;
  private final List<PreparedSend> preparedSends = new ArrayList<>();
  private final Map<String, List<PreparedAck>> preparedAcksByMessage = new HashMap<>();

  /** Opens a folder that may be written to. */
  KahaSource(Path folder, String description, @Nullable KahaFolder original) throws Exception {
    this.description = description;
    this.original = original;
    this.store = KahaStores.messages(folder, broker);
    this.destinations = store.getDestinations().stream().sorted().toList();
    readPrepared();
  }

  /** Works on a copy, which it makes in the scratch folder. */
  public static KahaSource open(Path folder, Path scratch, Consumer<String> progress)
      throws Exception {
    var original = new KahaFolder(folder, "db.data", scratch);
    return original.openCopy(
        progress,
        copy -> new KahaSource(copy, "the KahaDB folder " + folder.toAbsolutePath(), original));
  }

  /** The version in which the folder's broker also wrote its scheduled messages. */
  public int openWireVersion() {
    return broker.getStoreOpenWireVersion();
  }

  private void readPrepared() throws IOException {
    var hidden = new ArrayList<MessageAck>();
    store
        .createTransactionStore()
        .recover(
            (xid, sends, acks) -> {
              Arrays.stream(sends)
                  .forEach(message -> preparedSends.add(new PreparedSend(xid, message)));
              for (MessageAck ack : acks) {
                hidden.add(ack);
                preparedAcksByMessage
                    .computeIfAbsent(
                        ack.getLastMessageId().toProducerKey(), id -> new ArrayList<>())
                    .add(new PreparedAck(xid, ack));
              }
            });
    // Recovering hides the messages whose acks are prepared, and those have to move too.
    store.forgetRecoveredAcks(hidden, false);
  }

  @Override
  String description() {
    return description;
  }

  @Override
  long messageCount() throws Exception {
    long count = 0;
    for (ActiveMQDestination destination : destinations) {
      count += new KahaIndex(store, destination).messageCount();
    }
    return count;
  }

  @Override
  void readInto(Sink sink) throws Exception {
    for (ActiveMQDestination destination : destinations) {
      MessageStore messages = KahaStores.destination(store, destination);
      List<SubscriptionInfo> subscriptions =
          messages instanceof TopicMessageStore topic
              ? List.of(topic.getAllSubscriptions())
              : List.of();
      sink.destination(destination, subscriptions);
      var unacked = new LinkedHashMap<SubscriptionKey, LongPredicate>();
      for (SubscriptionInfo info : subscriptions) {
        var key = new SubscriptionKey(info);
        unacked.put(key, new KahaIndex(store, destination).unacked(key));
      }
      messages.recoverNextMessages(
          Integer.MAX_VALUE,
          (EveryMessage)
              message -> {
                sink.message(
                    destination, message, claims(destination, message.getMessageId(), unacked));
                return true;
              });
    }
    for (PreparedSend send : preparedSends) {
      sink.preparedSend(send.xid(), send.message().getDestination(), send.message());
    }
  }

  private List<Claim> claims(
      ActiveMQDestination destination, MessageId id, Map<SubscriptionKey, LongPredicate> unacked) {
    if (destination.isQueue()) {
      return List.of(claim(destination, id, null));
    }
    long sequence = (Long) id.getFutureOrSequenceLong();
    return unacked.entrySet().stream()
        .filter(entry -> entry.getValue().test(sequence))
        .map(entry -> claim(destination, id, entry.getKey()))
        .toList();
  }

  private Claim claim(
      ActiveMQDestination destination, MessageId id, @Nullable SubscriptionKey subscription) {
    for (PreparedAck prepared : preparedAcksByMessage.getOrDefault(id.toProducerKey(), List.of())) {
      MessageAck ack = prepared.ack();
      // KahaDB reports the subscription in the place of the connection id.
      if (DestinationFilter.parseFilter(ack.getDestination()).matches(destination)
          && (subscription == null
              || subscription.toString().equals(ack.getConsumerId().getConnectionId()))) {
        return new Claim(subscription, prepared.xid());
      }
    }
    return new Claim(subscription, null);
  }

  @Override
  void requireUnchanged() throws IOException {
    if (original != null) {
      original.requireUnchanged();
    }
  }

  @Override
  public void close() throws IOException {
    try (original) {
      KahaStores.stop(store);
    }
  }

  private interface EveryMessage extends MessageRecoveryListener {
    @Override
    default boolean recoverMessageReference(MessageId id) {
      throw new UnsupportedOperationException("KahaDB stores whole messages");
    }

    @Override
    default boolean hasSpace() {
      return true;
    }

    @Override
    default boolean isDuplicate(MessageId id) {
      return false;
    }
  }
}
