package io.amqmysql.store;

import io.amqmysql.commit.GroupCommit;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Change;
import io.amqmysql.model.Content;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.RejectedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.activemq.broker.SuppressReplyException;

/**
 * Puts all changes into one order. Its lock guards everything that the stores keep in memory, and
 * is never held while waiting for the database or calling into the broker's cursors.
 */
public final class Sequencer {
  /** What a row needs beyond its content, with room for its key and its selections. */
  private static final int ROW_OVERHEAD_BYTES = 16 * 1024;

  final Object lock;
  private final GroupCommit commit;
  private final LongSupplier maxPacketBytes;

  Sequencer(Object lock, GroupCommit commit, LongSupplier maxPacketBytes) {
    this.lock = lock;
    this.commit = commit;
    this.maxPacketBytes = maxPacketBytes;
  }

  /** Returns once the steps have committed, all together. */
  public void run(List<? extends Step> steps) throws IOException {
    await(submit(steps));
  }

  /** Returns once all have committed. The writer may cut a batch between any two units. */
  void runEach(List<? extends List<? extends Step>> units) throws IOException {
    var tickets = new ArrayList<Ticket>();
    for (List<? extends Step> unit : units) {
      tickets.add(submit(unit));
    }
    for (Ticket ticket : tickets) {
      await(ticket);
    }
  }

  /** Queues the steps as one unit. Follow with {@link #await} or {@link #wake}. */
  public Ticket submit(List<? extends Step> steps) throws IOException {
    commit.awaitRoom();
    for (Step step : steps) {
      step.prepare();
    }
    synchronized (lock) {
      for (Step step : steps) {
        step.check();
      }
      var changes = new ArrayList<Change>(steps.size());
      steps.forEach(step -> step.accept(changes));
      return commit.submit(
          changes,
          committed -> {
            synchronized (lock) {
              steps.forEach(step -> step.finish(committed));
            }
          });
    }
  }

  /**
   * Call with the lock held, for a change that has taken effect in memory and that nobody waits
   * for.
   */
  void submitSoon(Change change) {
    commit.submitSoon(change);
  }

  void awaitRoomToGather() {
    commit.awaitRoomToGather();
  }

  public void wake() {
    commit.wake();
  }

  /** Returns once everything submitted so far has its outcome. */
  public void flush() throws IOException {
    await(commit.submit(List.of(), Ticket.Outcome.IGNORED));
  }

  /** Looks at the ledger between two batches, after everything submitted so far. */
  <T> T askLedger(Supplier<T> question) throws IOException {
    var answer = new CompletableFuture<T>();
    await(
        commit.submit(
            List.of(),
            committed -> {
              if (committed) {
                answer.complete(question.get());
              }
            }));
    return answer.join();
  }

  public static void await(Ticket ticket) throws IOException {
    try {
      ticket.await();
    } catch (HaltedException e) {
      // The client gets no reply and asks the next owner, which knows the outcome.
      throw new SuppressReplyException(e.getMessage(), e);
    }
  }

  /** Checked before anything is queued, since a message can be delivered before it is committed. */
  public void requireFits(Content content, Object destination) throws RejectedException {
    long neededBytes = (long) content.sizeBytes() + ROW_OVERHEAD_BYTES;
    long limitBytes = maxPacketBytes.getAsLong();
    if (neededBytes > limitBytes) {
      throw new RejectedException(
          "The message %s for %s needs %d bytes, but MySQL's max_allowed_packet is %d. It was not stored. Raise max_allowed_packet, or send a smaller message."
              .formatted(content.messageId(), destination, neededBytes, limitBytes),
          null);
    }
  }
}
