package io.amqmysql.store;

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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The broker swallows the failure of a dead letter. The message then keeps its row or, if it has
 * none or can never become a dead letter, is set aside.
 */
final class DeadLetters {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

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
    // A subscriber that is not durable is owed nothing, and no ack follows for it.
    boolean fleeting = subscription instanceof TopicSubscription;
    boolean promised = original.isPersistent() && !fleeting;
    Moves.Original state = stateOf(original);
    boolean sent =
        Moves.sendDeadLetter(
            original.getMessageId(),
            original.getRegionDestination() instanceof Topic topic ? topic : null,
            state,
            () -> next.sendToDeadLetterQueue(sender, original, subscription, cause),
            () -> promised && isUnsaved(original.getMessage(), state, sender),
            audits.before(original));
    if (fleeting) {
      var unused = Moves.takeCopyOf(original.getMessageId());
    }
    if (sent) {
      Endings.note(original, Ending.Outcome.DEAD_LETTERED);
    }
    return sent;
  }

  /** The broker acks a corrupt message first, and never stores one that arrives expired. */
  private static Moves.Original stateOf(MessageReference original) {
    Object locator = original.getMessageId().getEntryLocator();
    if (!original.isPersistent()
        || DestinationStore.NOT_STORED.equals(locator)
        || isArriving(original)
        || (original instanceof QueueMessageReference queued && queued.isDropped())) {
      return Moves.Original.GONE;
    }
    return original.isExpired() && locator instanceof Locator
        ? Moves.Original.EXPIRED
        : Moves.Original.STORED;
  }

  private static boolean isArriving(MessageReference message) {
    return DestinationStore.NOT_OFFERED.equals(message.getMessageId().getEntryLocator());
  }

  /** After no letter was sent: whether one was due, and the message could not be set aside. */
  private boolean isUnsaved(Message message, Moves.Original state, DeadLetterContext sender) {
    if (sender.wasAttempted()) {
      return state != Moves.Original.GONE || !setAside(message, sender.failure);
    }
    try {
      var unused = message.copy().getProperties();
      return false;
    } catch (IOException | RuntimeException damage) {
      // That fails a letter before the attempt shows.
      return !setAside(message, damage);
    }
  }

  /** Throws where it fails for a message whose sender is yet to be answered. */
  private boolean setAside(Message message, @Nullable Exception failure) {
    if (message.getDestination().isTemporary()) {
      return false;
    } else if (isArriving(message) && next.getBrokerService().isStopping()) {
      String reason = "The broker is stopping, and has not stored this message.";
      throw new SuppressReplyException(reason, new IOException(reason));
    }
    String reason =
        failure == null
            ? "The broker's log says why."
            : Objects.toString(failure.getMessage(), failure.toString());
    try {
      Sequencer store = sequencer.get();
      store.await(BrokerSend.setAside(store, message, "Its dead letter failed. " + reason));
      return true;
    } catch (IOException e) {
      if (isArriving(message)) {
        throw new UncheckedIOException(e);
      }
      LOG.error(
          "{} could neither become a dead letter nor be set aside", message.getMessageId(), e);
      return false;
    }
  }
}
