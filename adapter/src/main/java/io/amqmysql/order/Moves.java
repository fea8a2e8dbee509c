package io.amqmysql.order;

import io.amqmysql.commit.Ticket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The broker moves a message by sending a copy, and acks the original next, on the same thread.
 * That ack is written only once the copy is stored. So the sender need not wait, and moves share
 * commits. And the broker swallows a dead letter's failure, which must not cost the original.
 */
public final class Moves {
  /** Of the dead letter that this thread is sending. */
  private static final ThreadLocal<@Nullable Original> DEAD_LETTER = new ThreadLocal<>();

  /**
   * This thread's copies that are not stored, by message id. Other messages can be moved between a
   * copy and its ack, as when an advisory evicts one.
   */
  private static final ThreadLocal<Map<Object, CompletableFuture<Boolean>>> COPIES =
      ThreadLocal.withInitial(ConcurrentHashMap::new);

  /** What becomes of the original if its dead letter is not stored. */
  public enum Original {
    /** It has no row, and the dead letter is all that there is. */
    GONE,
    /** It stays stored. */
    STORED,
    /** The same, and nobody is waiting for its move. */
    EXPIRED
  }

  private Moves() {}

  /**
   * Returns what the sending does. The listener may run later, on the writing thread.
   *
   * @param topic where the original is, unless that is a queue
   * @param unsaved asked if none was sent: whether one was due, and nothing stands in for it
   */
  public static boolean sendDeadLetter(
      Object messageId,
      @Nullable Object topic,
      Original original,
      BooleanSupplier sending,
      BooleanSupplier unsaved,
      Runnable onSpared) {
    Original outer = DEAD_LETTER.get();
    DEAD_LETTER.set(original);
    COPIES.get().remove(messageId);
    var outcome = new CompletableFuture<Boolean>();
    List<CompletableFuture<Boolean>> shared =
        topic == null ? List.of() : SharedLetters.join(List.of(topic, messageId), outcome);
    // After an exception no ack follows, so nothing may be left on the thread.
    CompletableFuture<Boolean> saved = CompletableFuture.completedFuture(false);
    try {
      boolean sent = sending.getAsBoolean();
      if (!sent && unsaved.getAsBoolean() && original != Original.GONE) {
        note(messageId, CompletableFuture.completedFuture(false));
      }
      saved = COPIES.get().getOrDefault(messageId, CompletableFuture.completedFuture(true));
      if (!sent && original != Original.GONE) {
        shared.forEach(other -> note(messageId, other));
      }
      return sent;
    } finally {
      DEAD_LETTER.set(outer);
      var unused =
          saved.thenAccept(
              stored -> {
                if (!stored) {
                  onSpared.run();
                }
                outcome.complete(stored);
              });
    }
  }

  /**
   * Whether the sender of a copy may go on before its commit.
   *
   * @param takeUp has the copy's queue take up what has committed
   */
  public static boolean goOn(Object messageId, Ticket ticket, Runnable takeUp) {
    Original original = DEAD_LETTER.get();
    boolean goOn =
        original == null
            ? Bulk.takes(ticket, takeUp, true)
            : original == Original.EXPIRED
                || (original == Original.STORED && Bulk.takes(ticket, takeUp, false));
    if (goOn) {
      note(messageId, ticket.committed());
    }
    return goOn;
  }

  /** A virtual destination makes several copies of one message. */
  private static void note(Object messageId, CompletableFuture<Boolean> stored) {
    Map<Object, CompletableFuture<Boolean>> copies = COPIES.get();
    CompletableFuture<Boolean> all =
        copies.merge(
            messageId, stored, (earlier, later) -> earlier.thenCombine(later, Boolean::logicalAnd));
    var unused =
        all.thenAccept(
            isStored -> {
              if (isStored) {
                copies.remove(messageId, all);
              }
            });
  }

  /** Whether this thread's copy gets stored, or null if the ack has none to wait for. */
  public static @Nullable CompletableFuture<Boolean> takeCopyOf(Object ackedId) {
    return COPIES.get().remove(ackedId);
  }

  static void forget() {
    COPIES.remove();
  }
}
