package io.amqmysql.store;

import io.amqmysql.codec.MessageCodec;
import io.amqmysql.codec.UnreadableException;
import io.amqmysql.ledger.Ledger;
import io.amqmysql.model.Payload;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.Receipts;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.TransactionId;
import org.jspecify.annotations.Nullable;

/**
 * Recognises what a failover client or a bridge sends again after a reconnect. A send is dropped
 * only if the stored receipts show that this very send has arrived.
 */
public final class Resends {
  private static final int MAX_STREAKS = 8192;

  private final Sequencer sequencer;
  private final Ledger ledger;

  /** By producer. Forgetting one loses no proof. */
  private final Map<ProducerId, Streak> streaks = new ConcurrentHashMap<>();

  /**
   * Consecutive sends that the broker has seen through to all their destinations.
   *
   * @param connection tells the connection that brought the last of them
   */
  private record Streak(long first, long last, int connection) {}

  Resends(Sequencer sequencer, Ledger ledger) {
    this.sequencer = sequencer;
    this.ledger = ledger;
  }

  /** A message that comes back from another broker has made more hops, and is another send. */
  private static String senderOf(Message message) {
    String producer = message.getMessageId().getProducerId().toString();
    return hopsOf(message) == 0 ? producer : producer + "/" + hopsOf(message);
  }

  static int hopsOf(Message message) {
    return message.getBrokerPath() == null ? 0 : message.getBrokerPath().length;
  }

  private static boolean hasProducer(Message message) {
    return message.getMessageId() != null && message.getMessageId().getProducerId() != null;
  }

  /** A client's transaction stores all of a send's copies at once. */
  private static boolean isInClientsTransaction(Message message) {
    TransactionId id = message.getTransactionId();
    return id instanceof LocalTransactionId local
        ? local
            .getConnectionId()
            .getValue()
            .equals(message.getMessageId().getProducerId().getConnectionId())
        : id != null;
  }

  public static @Nullable ProducerMark markOf(Message message, int destinationId) {
    if (!hasProducer(message)) {
      return null;
    }
    long sequence = message.getMessageId().getProducerSequenceId();
    return new ProducerMark(
        senderOf(message),
        sequence,
        isInClientsTransaction(message) ? Receipts.EVERYWHERE : destinationId,
        sequence);
  }

  /** Null for a row that cannot be read, which is dealt with when it is due. */
  static @Nullable ProducerMark markOf(Payload stored, int destinationId) {
    try {
      return markOf(MessageCodec.decode(stored), destinationId);
    } catch (UnreadableException unreadable) {
      return null;
    }
  }

  /** With what is known of the sends before it, whose commits precede its own. */
  @Nullable ProducerMark markOf(
      @Nullable ConnectionContext context, Message message, int destinationId) {
    ProducerMark mark = markOf(message, destinationId);
    Streak streak =
        mark == null || !isFromProducer(context, message)
            ? null
            : streaks.get(message.getMessageId().getProducerId());
    return mark == null || streak == null || streak.last() != mark.sequence() - 1
        ? mark
        : new ProducerMark(
            mark.producerId(), mark.sequence(), mark.destinationId(), streak.first());
  }

  /** Moves and redeliveries reuse a message's id, but come from the broker itself. */
  private static boolean isFromProducer(@Nullable ConnectionContext context, Message message) {
    ConnectionId connection = context == null ? null : context.getConnectionId();
    return connection != null
        && hasProducer(message)
        && hopsOf(message) == 0
        && connection.getValue().equals(message.getMessageId().getProducerId().getConnectionId());
  }

  /**
   * A bridge also brings copies that the other broker has made, which cannot be told from a resend
   * unless the user says so.
   */
  private static boolean mayBeResent(@Nullable ConnectionContext context, Message message) {
    if (context == null || !hasProducer(message)) {
      return false;
    }
    if (hopsOf(message) > 0 && !Send.isBrokersOwn(context)) {
      return message.getOriginalDestination() == null
          || (context.getConnector() instanceof TransportConnector connector
              && connector.isAuditNetworkProducers());
    }
    return context.isReconnect() && isFromProducer(context, message);
  }

  /** Whether this destination has had the send, although others may not. */
  boolean hasReached(@Nullable ConnectionContext context, Message message, int destinationId) {
    return mayBeResent(context, message)
        && (has(message, destinationId)
            || (isInClientsTransaction(message) && has(message, Receipts.EVERYWHERE)));
  }

  /** Whether all its destinations have had the send. */
  boolean isWhole(ConnectionContext context, Message message) {
    if (!mayBeResent(context, message) || !has(message, Receipts.EVERYWHERE)) {
      return false;
    }
    // A plugin can pass one send on several times, each time to another destination.
    Streak streak = streaks.get(message.getMessageId().getProducerId());
    return streak == null
        || streak.last() != message.getMessageId().getProducerSequenceId()
        || streak.connection() != System.identityHashCode(context);
  }

  private boolean has(Message message, int destinationId) {
    return ledger
        .receipts(senderOf(message))
        .has(message.getMessageId().getProducerSequenceId(), destinationId);
  }

  /**
   * Hears that the broker is through with a send.
   *
   * @param whole false if it failed, is in a transaction, or waits for room somewhere
   */
  void ended(ConnectionContext context, Message message, boolean whole) {
    if (!isFromProducer(context, message)) {
      return;
    }
    ProducerId producer = message.getMessageId().getProducerId();
    long sequence = message.getMessageId().getProducerSequenceId();
    Streak streak = streaks.get(producer);
    if (!whole) {
      streaks.remove(producer);
    } else if (streak == null || streak.last() <= sequence) {
      if (streak == null && streaks.size() >= MAX_STREAKS) {
        streaks.clear();
      }
      long first = streak != null && streak.last() >= sequence - 1 ? streak.first() : sequence;
      streaks.put(producer, new Streak(first, sequence, System.identityHashCode(context)));
    }
  }

  /** The broker drops every send at or below the answer, so all of those must be committed. */
  public long lastSequence(ProducerId producerId) throws IOException {
    Streak streak = streaks.get(producerId);
    if (!isAskedForClient()) {
      return -1;
    }
    sequencer.flush();
    return streak != null && streak.first() <= 1 ? streak.last() : -1;
  }

  /** Bridges can ask too, for each message, and also for one that is on its way back. */
  private static boolean isAskedForClient() {
    return Callers.include("getProducerBrokerExchange");
  }
}
