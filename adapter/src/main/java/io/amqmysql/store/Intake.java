package io.amqmysql.store;

import io.amqmysql.codec.MessageCodec;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Content;
import io.amqmysql.order.Ack;
import io.amqmysql.order.Moves;
import io.amqmysql.order.Send;
import io.amqmysql.order.Sequencer;
import io.amqmysql.order.StoredDestination;
import io.amqmysql.order.Transactions;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.TransactionId;
import org.jspecify.annotations.Nullable;

/** Turns the broker's sends and acks into steps, for the sequencer or for their transaction. */
record Intake(
    Sequencer sequencer,
    Transactions transactions,
    Resends resends,
    Function<StoredDestination, DestinationStore> stores) {

  record Submitted(BrokerSend send, Ticket ticket) {}

  /** Returns null unless the sender is to wait for the ticket. */
  @Nullable Submitted send(
      DestinationStore store, @Nullable ConnectionContext context, Message message)
      throws IOException {
    Send.Mode mode = BrokerSend.modeOf(context, message);
    unmark(message);
    message.getMessageId().setEntryLocator(DestinationStore.NOT_STORED);
    if (resends.hasReached(context, message, store.id())) {
      store.dropRepeat(message);
      return null;
    }
    Content content;
    try {
      content = MessageCodec.encode(message);
      sequencer.requireFits(content, store.stored.name, BrokerSend.isBrokersOwn(context));
    } catch (IOException e) {
      if (mode == Send.Mode.TRANSACTED && !message.isResponseRequired()) {
        // Throwing would close the connection; the commit can say what went wrong.
        transactions.fail(message.getTransactionId(), e);
        return null;
      }
      throw e;
    }
    var send =
        new BrokerSend(store, context, message, content, BrokerSend.priorityOf(message), mode);
    if (mode == Send.Mode.TRANSACTED) {
      // The transaction can end on another thread meanwhile.
      requireOpenTransaction(context, message.getTransactionId());
      transactions.enlist(message.getTransactionId(), send);
      requireOpenTransaction(context, message.getTransactionId());
      return null;
    }
    Ticket ticket = sequencer.submit(List.of(send));
    if (mode == Send.Mode.CONFIRMED || sequencer.commit().isHalted()) {
      return new Submitted(send, ticket);
    }
    sequencer.commit().wake();
    return null;
  }

  /** Takes off what other stores and destinations have noted in a message. */
  static void unmark(Message message) {
    // KahaDB's mark travels with a message, and makes a cursor misplace its read position.
    message.setRecievedByDFBridge(false);
    if (TopicStore.NOBODY.equals(message.getTargetConsumerId())) {
      // A mirrored queue can get the very object that its topic had.
      message.setTargetConsumerId(null);
    }
  }

  /** Flow control can put a send off until its transaction is over, and it would never commit. */
  private static void requireOpenTransaction(@Nullable ConnectionContext context, TransactionId id)
      throws IOException {
    if (context != null
        && !BrokerSend.isBrokersOwn(context)
        && id.isLocalTransaction()
        && !context.getTransactions().containsKey(id)) {
      throw new IOException(
          "The transaction ended while the send waited for memory. Send it again.");
    }
  }

  void ack(Ack step, @Nullable MessageAck ack) throws IOException {
    if (ack == null || !ack.isInTransaction()) {
      sequencer.ack(step, ack != null && ack.isResponseRequired());
    } else if (sequencer.isStored(Moves.takeCopyOf(step.messageId()))) {
      transactions.enlist(ack.getTransactionId(), step);
    }
  }
}
