package io.amqmysql.store;

import io.amqmysql.codec.MessageCodec;
import io.amqmysql.codec.Names;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Ending;
import io.amqmysql.model.Locator;
import io.amqmysql.order.Moves;
import io.amqmysql.order.Sequencer;
import io.amqmysql.workarounds.DeadLetterAudits;
import io.amqmysql.workarounds.DeadLetterContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.SuppressReplyException;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.broker.region.QueueMessageReference;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.broker.region.Topic;
import org.apache.activemq.broker.region.TopicSubscription;
import org.apache.activemq.command.Message;
import org.jspecify.annotations.Nullable;

/**
 * The broker swallows the failure of a dead letter. The message then keeps its row or, if it has
 * none, is set aside.
 */
final class DeadLetters {
  private final Broker next;
  private final Supplier<Sequencer> sequencer;
  private final DeadLetterAudits audits = new DeadLetterAudits();

  DeadLetters(Broker next, Supplier<Sequencer> sequencer) {
    this.next = next;
    this.sequencer = sequencer;
  }

  boolean send(
      @Nullable ConnectionContext caller,
      MessageReference original,
      @Nullable Subscription subscription,
      @Nullable Throwable cause) {
    var sender =
        new DeadLetterContext(
            next, caller instanceof OwnContext ? caller.getStopping() : new AtomicBoolean());
    Moves.Original state = stateOf(original);
    boolean sent =
        Moves.sendDeadLetter(
            original.getMessageId(),
            original.getRegionDestination() instanceof Topic topic ? topic : null,
            state,
            () -> next.sendToDeadLetterQueue(sender, original, subscription, cause),
            sender::wasAttempted,
            audits.before(original));
    if (sent) {
      Endings.note(original, Ending.Outcome.DEAD_LETTERED);
    }
    if (subscription instanceof TopicSubscription) {
      var unused =
          Moves.takeCopyOf(original.getMessageId()); // It is owed nothing, and no ack follows.
    } else if (!sent && original.isPersistent()) {
      // Properties that it cannot read fail the letter before the attempt shows, and at every try.
      Exception damage = sender.wasAttempted() ? null : damageOf(original.getMessage());
      if (damage != null || (sender.wasAttempted() && state == Moves.Original.GONE)) {
        rescue(original.getMessage(), damage != null ? damage : sender.failure);
      }
    }
    return sent;
  }

  /** The broker acks a corrupt message first, and never stores one that arrives expired. */
  private static Moves.Original stateOf(MessageReference original) {
    Object locator = original.getMessageId().getEntryLocator();
    if (!original.isPersistent()
        || DestinationStore.NOT_STORED.equals(locator)
        || DestinationStore.NOT_OFFERED.equals(locator)
        || (original instanceof QueueMessageReference queued && queued.isDropped())) {
      return Moves.Original.GONE;
    }
    return original.isExpired() && locator instanceof Locator
        ? Moves.Original.EXPIRED
        : Moves.Original.STORED;
  }

  private static @Nullable Exception damageOf(Message message) {
    try {
      var unused = message.copy().getProperties();
      return null;
    } catch (IOException | RuntimeException e) {
      return e;
    }
  }

  /** One that is only now arriving must not be confirmed before it is safe. */
  private void rescue(Message message, @Nullable Exception failure) {
    if (message.getDestination().isTemporary()) {
      return;
    }
    boolean arriving =
        DestinationStore.NOT_OFFERED.equals(message.getMessageId().getEntryLocator());
    if (arriving && (sequencer.get().commit().isHalted() || next.getBrokerService().isStopping())) {
      String reason = "The broker has stopped serving, and has not stored this message.";
      throw new SuppressReplyException(reason, new IOException(reason));
    }
    String reason =
        failure == null
            ? "The broker's log says why."
            : Objects.toString(failure.getMessage(), failure.toString());
    try {
      Ticket kept =
          sequencer
              .get()
              .keep(
                  Names.of(message.getDestination()),
                  BrokerSend.priorityOf(message),
                  MessageCodec.encode(message),
                  "Its dead letter failed. " + reason);
      if (arriving) {
        sequencer.get().await(kept);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
