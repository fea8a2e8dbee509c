package io.amqmysql.store;

import io.amqmysql.model.RejectedException;
import java.util.function.BooleanSupplier;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.broker.region.QueueMessageReference;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a message whose dead letter MySQL refuses. The broker swallows that failure, and acks the
 * original next, on the same thread. That ack is left out.
 */
final class DeadLetters {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);
  private static final ThreadLocal<@Nullable Attempt> ATTEMPT = new ThreadLocal<>();
  private static final ThreadLocal<@Nullable MessageId> SPARED = new ThreadLocal<>();

  private static final class Attempt {
    final MessageReference original;
    boolean refused;

    Attempt(MessageReference original) {
      this.original = original;
    }
  }

  private DeadLetters() {}

  static boolean send(MessageReference original, BooleanSupplier sending) {
    Attempt outer = ATTEMPT.get();
    var attempt = new Attempt(original);
    ATTEMPT.set(attempt);
    try {
      boolean sent = sending.getAsBoolean();
      if (!sent && attempt.refused && hasRow(original)) {
        LOG.error(
            "MySQL refused the dead letter of {}. The message stays stored where it is, and is delivered again after the next start.",
            original.getMessageId());
        SPARED.set(original.getMessageId());
        // Or the next attempt would count as a repeat, and be acked without a dead letter.
        ((Destination) original.getRegionDestination())
            .getDeadLetterStrategy()
            .rollback(original.getMessage());
      }
      return sent;
    } finally {
      ATTEMPT.set(outer);
    }
  }

  /** Hears of every refusal, on the thread that is told of it. */
  static RejectedException noting(RejectedException refusal) {
    Attempt attempt = ATTEMPT.get();
    if (attempt != null) {
      attempt.refused = true;
    }
    return refusal;
  }

  /** Whether this thread sends the dead letter of a message that has no row to stay in. */
  static boolean sendsOnlyCopy() {
    Attempt attempt = ATTEMPT.get();
    return attempt != null && !hasRow(attempt.original);
  }

  /** The broker acks a corrupt message before it sends the dead letter. */
  private static boolean hasRow(MessageReference original) {
    return original.isPersistent()
        && !(original instanceof QueueMessageReference queued && queued.isDropped());
  }

  /** Whether this thread's ack is the one to leave out. */
  static boolean spares(MessageId acked) {
    MessageId spared = SPARED.get();
    if (spared != null) {
      SPARED.remove();
    }
    return acked.equals(spared);
  }
}
