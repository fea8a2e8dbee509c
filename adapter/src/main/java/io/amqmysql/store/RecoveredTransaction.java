package io.amqmysql.store;

import io.amqmysql.codec.MessageCodec;
import io.amqmysql.codec.Names;
import io.amqmysql.codec.UnreadableException;
import io.amqmysql.model.Change;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.PreparedTransaction;
import io.amqmysql.model.Receipts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.store.TransactionRecoveryListener;
import org.apache.activemq.util.IdGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An XA transaction that was prepared before this start. The broker replays nothing of it, so the
 * store hides its acks until the outcome arrives, and then makes its sends pageable.
 */
final class RecoveredTransaction {
  private static final Logger LOG = LoggerFactory.getLogger(RecoveredTransaction.class);

  private final Shared shared;
  private final Destinations destinations;
  private final JobBook jobs;
  private final PreparedTransaction stored;

  RecoveredTransaction(
      Shared shared, Destinations destinations, JobBook jobs, PreparedTransaction stored) {
    this.shared = shared;
    this.destinations = destinations;
    this.jobs = jobs;
    this.stored = stored;
  }

  XATransactionId xid() {
    return Names.toXid(stored);
  }

  void holdAcks() {
    synchronized (shared.lock()) {
      acks().forEach(ack -> ack.inbox().hold(ack.row()));
    }
  }

  /** With the store's lock held, once the rollback has committed. */
  void releaseAcks() {
    for (TransactedAck ack : acks()) {
      if (ack.inbox().release(ack.row())) {
        ack.store().redeliver(ack.row());
      }
    }
  }

  void report(TransactionRecoveryListener listener) {
    var acks = new ArrayList<MessageAck>();
    synchronized (shared.lock()) {
      for (TransactedAck held : acks()) {
        var ack = new MessageAck();
        ack.setDestination(held.store().getDestination());
        ack.setTransactionId(xid());
        ack.setMessageID(held.messageId());
        acks.add(ack);
      }
    }
    var sends = new ArrayList<Message>();
    for (PreparedAction action : stored.actions()) {
      if (action instanceof PreparedAction.Send send) {
        Message message = message(send);
        if (modeOf(send, message) == Send.Mode.RECOVERED) {
          // A virtual topic's copy can name the topic, but the broker must wake where it is stored.
          message.setDestination(Names.toDestination(send.destination()));
          sends.add(message);
        }
      }
    }
    listener.recover(xid(), sends.toArray(Message[]::new), acks.toArray(MessageAck[]::new));
  }

  List<Step> commitSteps() throws IOException {
    var steps = new ArrayList<Step>();
    for (PreparedAction action : stored.actions()) {
      if (action instanceof PreparedAction.Send send) {
        Message message = message(send);
        steps.add(
            new Send(
                shared,
                destinations.open(send.destination()),
                new ConnectionContext(),
                message,
                send.content(),
                send.priority(),
                modeOf(send, message)));
      } else if (action instanceof PreparedAction.Job job) {
        steps.add(
            jobs.add(
                job.request(),
                Resends.markOf(job.request().content().payload(), Receipts.EVERYWHERE)));
      }
    }
    synchronized (shared.lock()) {
      steps.addAll(acks());
    }
    return steps;
  }

  /**
   * For acks that the last stop could not write: applies them, and returns what is to be written.
   */
  List<Change> applyAcks() {
    synchronized (shared.lock()) {
      return acks().stream()
          .<Change>map(ack -> ack.store().applyAck(ack.inbox(), ack.row()))
          .toList();
    }
  }

  /** Leaves out repeats, and acks whose destination, subscription or row is gone. */
  private Collection<TransactedAck> acks() {
    var acks = new LinkedHashMap<TransactedAck.Key, TransactedAck>();
    for (PreparedAction action : stored.actions()) {
      if (action instanceof PreparedAction.Ack ack) {
        DestinationStore store = destinations.find(ack.destination(), ack.row().destinationId());
        if (store != null) {
          store.inboxes().stream()
              .filter(
                  inbox ->
                      inbox.recipientId() == ack.recipientId() && inbox.backlog.owes(ack.row()))
              .map(inbox -> new TransactedAck(store, inbox, ack.row(), idOf(ack)))
              .forEach(held -> acks.put(held.key(), held));
        }
      }
    }
    return acks.values();
  }

  private static MessageId idOf(PreparedAction.Ack ack) {
    var id = new MessageId(new ProducerId("recovered:0:0"), ack.row().sequence());
    id.setTextView(ack.messageId());
    id.setEntryLocator(ack.row());
    return id;
  }

  /** The broker must not hear of a resumed send as well, or it would count the message twice. */
  private static Send.Mode modeOf(PreparedAction.Send send, Message message) {
    return !send.destination().topic() && !(message instanceof Unreadable)
        ? Send.Mode.RESUMED
        : Send.Mode.RECOVERED;
  }

  private static final class Unreadable extends ActiveMQMessage {}

  /** An unreadable send still commits as it is, and paging then sets it aside. */
  private static Message message(PreparedAction.Send send) {
    Message message;
    try {
      message = MessageCodec.decode(send.content().payload());
    } catch (UnreadableException e) {
      LOG.error("A prepared message for {} is unreadable. {}", send.destination(), e.getMessage());
      message = new Unreadable();
      message.setMessageId(new MessageId(new IdGenerator("unreadable").generateId() + ":0:0:0"));
      message.setDestination(Names.toDestination(send.destination()));
    }
    return message;
  }
}
