package io.amqmysql.store;

import io.amqmysql.ledger.Ledger;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.ProducerRow;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.jspecify.annotations.Nullable;

/**
 * Recognises what a failover client sends again after a reconnect.
 *
 * <p>The broker drops every send at or below the sequence that the store reports. A producer's last
 * send may have reached only some targets of a composite, virtual or mirrored destination, so the
 * store reports one less, and itself drops the copies that it has.
 */
public final class Resends {
  private static final int MAX_EXPECTED = 1024;

  private final Sequencer sequencer;
  private final Ledger ledger;

  /** By producer, the oldest first. Guarded by the store's lock. */
  private final Map<String, ProducerRow> expected = new LinkedHashMap<>();

  Resends(Sequencer sequencer, Ledger ledger) {
    this.sequencer = sequencer;
    this.ledger = ledger;
  }

  static @Nullable ProducerMark markOf(Message message, int destinationId) {
    MessageId id = message.getMessageId();
    return id == null || id.getProducerId() == null
        ? null
        : new ProducerMark(
            id.getProducerId().toString(), id.getProducerSequenceId(), destinationId);
  }

  /** The highest sequence of which all is committed, or -1. */
  public long lastSequence(ProducerId producerId) throws IOException {
    ProducerRow last =
        sequencer.askLedger(() -> ledger.producer(producerId.toString())).orElse(null);
    if (last == null) {
      return -1;
    }
    if (last.reached().contains(ProducerMark.SCHEDULER)) {
      return last.sequence(); // All jobs of one send commit together.
    }
    synchronized (sequencer.lock) {
      expected.put(last.producerId(), last);
      if (expected.size() > MAX_EXPECTED) {
        expected.remove(expected.keySet().iterator().next());
      }
    }
    return last.sequence() - 1;
  }

  private static boolean isOverConnectionOf(ProducerId producer, ConnectionContext context) {
    ConnectionId connection = context.getConnectionId();
    return context.isNetworkConnection()
        || (connection != null && connection.getValue().equals(producer.getConnectionId()));
  }

  /** Moves and redeliveries reuse a message's id, but never come over its producer's connection. */
  boolean hasReached(@Nullable ConnectionContext context, MessageId id, int destinationId) {
    if (expected.isEmpty()
        || context == null
        || id.getProducerId() == null
        || !isOverConnectionOf(id.getProducerId(), context)) {
      return false;
    }
    ProducerRow last = expected.get(id.getProducerId().toString());
    return last != null
        && last.sequence() == id.getProducerSequenceId()
        && last.reached().contains(destinationId);
  }
}
