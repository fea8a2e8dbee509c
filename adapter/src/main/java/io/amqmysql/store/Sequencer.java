package io.amqmysql.store;

import io.amqmysql.commit.CommitStatistics;
import io.amqmysql.commit.GroupCommit;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Change;
import io.amqmysql.model.Content;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.RejectedException;
import io.amqmysql.model.Threads;
import io.amqmysql.owner.FencedWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.activemq.broker.SuppressReplyException;

/**
 * Puts all changes into one order. Its lock guards everything that the stores keep in memory, and
 * is never held while waiting for the database or calling into the broker's cursors.
 */
public final class Sequencer {
  /** What a row needs beyond its content, with room for its key and its selections. */
  private static final int ROW_OVERHEAD_BYTES = 16 * 1024;

  /** A copy that the broker makes has a few more properties, and may use the rest of that room. */
  private static final int COPY_OVERHEAD_BYTES = 1024;

  private static final long MAX_PAUSE_MILLIS = 2_000;
  private static final long BLOCK_CHECK_MILLIS = 100;

  final Object lock;
  private final GroupCommit commit;
  private final FencedWriter writer;
  private final CommitStatistics statistics;

  Sequencer(Object lock, GroupCommit commit, FencedWriter writer, CommitStatistics statistics) {
    this.lock = lock;
    this.commit = commit;
    this.writer = writer;
    this.statistics = statistics;
  }

  /** Returns once the steps have committed, all together. */
  public void run(List<? extends Step> steps) throws IOException {
    await(submit(steps));
  }

  /** Repeats a refused write until it commits, where the broker could not undo its own part. */
  void insist(Work<IOException> attempt) throws IOException {
    for (long pauseMillis = 50; ; pauseMillis = Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS)) {
      try {
        attempt.run();
        return;
      } catch (RejectedException e) {
        if (writer.isStopping()) {
          throw new SuppressReplyException(e.getMessage(), e);
        }
        Threads.pause(pauseMillis);
      }
    }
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
    if (steps.stream().anyMatch(step -> step.sizeBytes() > 0)) {
      commit.awaitRoom();
    }
    while (true) {
      for (Step step : steps) {
        step.prepare();
      }
      synchronized (lock) {
        if (steps.stream().allMatch(Step::isCurrent)) {
          return accept(steps);
        }
      }
    }
  }

  private Ticket accept(List<? extends Step> steps) throws IOException {
    for (Step step : steps) {
      step.check();
    }
    var changes = new ArrayList<Change>(steps.size());
    steps.forEach(step -> step.accept(changes));
    return commit.submit(
        changes,
        failure -> {
          synchronized (lock) {
            steps.forEach(step -> step.finish(failure == null));
            if (failure instanceof RejectedException refusal) {
              steps.forEach(step -> step.refused(refusal));
            }
          }
        });
  }

  /** Sets aside a refused message whose sender cannot be told, or as much of it as fits. */
  void keep(DestinationName destination, int priority, Content content, RejectedException refusal) {
    Content kept =
        (long) content.sizeBytes() + COPY_OVERHEAD_BYTES > writer.maxPacketBytes()
            ? content.withoutBody()
            : content;
    commit.submit(
        List.of(
            new Change.KeepRefused(
                destination, priority, kept, String.valueOf(refusal.getMessage()))),
        Ticket.Outcome.IGNORED);
    commit.wake();
  }

  boolean isHalted() {
    return commit.isHalted();
  }

  public void wake() {
    commit.wake();
  }

  /** Returns once everything submitted so far has its outcome. */
  public void flush() throws IOException {
    await(commit.submit(List.of(), Ticket.Outcome.IGNORED));
  }

  /** As {@link #flush}, but returns false if that must wait for room, which the caller may free. */
  boolean flushUnlessBlocked() throws IOException {
    if (commit.isBlocked()) {
      return false;
    }
    Ticket ticket = commit.submit(List.of(), Ticket.Outcome.IGNORED);
    commit.wake();
    while (!ticket.isDoneWithin(BLOCK_CHECK_MILLIS)) {
      if (commit.isBlocked()) {
        return false;
      }
    }
    await(ticket);
    return true;
  }

  /** Looks at the ledger between two batches, after everything submitted so far. */
  <T> T askLedger(Supplier<T> question) throws IOException {
    var answer = new CompletableFuture<T>();
    await(
        commit.submit(
            List.of(),
            failure -> {
              if (failure == null) {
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
    } catch (RejectedException e) {
      throw DeadLetters.noting(e);
    }
  }

  /** Checked before anything is queued, since a message can be delivered before it is committed. */
  public void requireFits(Content content, Object destination) throws RejectedException {
    requireFits(content, destination, false);
  }

  void requireFits(Content content, Object destination, boolean copy) throws RejectedException {
    long neededBytes =
        (long) content.sizeBytes() + (copy ? COPY_OVERHEAD_BYTES : ROW_OVERHEAD_BYTES);
    long limitBytes = writer.maxPacketBytes();
    if (neededBytes > limitBytes) {
      statistics.refused();
      throw DeadLetters.noting(
          new RejectedException(
              "The message %s for %s needs %d bytes, but MySQL's max_allowed_packet is %d. It was not stored. Raise max_allowed_packet, or send a smaller message."
                  .formatted(content.messageId(), destination, neededBytes, limitBytes),
              null));
    }
  }
}
