package io.amqmysql.order;

import io.amqmysql.commit.CommitStatistics;
import io.amqmysql.commit.GroupCommit;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Change;
import io.amqmysql.model.Content;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.RejectedException;
import io.amqmysql.owner.FencedWriter;
import io.amqmysql.threads.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Puts all steps into one order, under the ledger's lock.
 *
 * @param noReply makes what is thrown where a client must hear nothing, and ask the next owner
 */
public record Sequencer(
    Object lock,
    GroupCommit commit,
    FencedWriter writer,
    CommitStatistics statistics,
    UnheardAcks unheardAcks,
    Clock clock,
    Function<IOException, RuntimeException> noReply) {
  /** What a row needs beyond its content, with room for its key and its selections. */
  private static final int ROW_OVERHEAD_BYTES = 16 * 1024;

  /** A copy that the broker makes has a few more properties, and may use the rest of that room. */
  private static final int COPY_OVERHEAD_BYTES = 1024;

  private static final long MAX_PAUSE_MILLIS = 2_000;
  private static final long BLOCK_CHECK_MILLIS = 100;
  private static final long COPY_PATIENCE_SECONDS = 10;

  /** Returns once the steps have committed, all together. */
  public void run(List<? extends Step> steps) throws IOException {
    await(submit(steps));
  }

  public void run(Change change) throws IOException {
    run(List.of(Step.of(change)));
  }

  /** Repeats a refused write until it commits, where the broker could not undo its own part. */
  public void insist(Work<IOException> attempt) throws IOException {
    for (long pauseMillis = 50; ; pauseMillis = Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS)) {
      try {
        attempt.run();
        return;
      } catch (RejectedException e) {
        if (writer.isStopping()) {
          throw noReply.apply(e);
        }
        clock.pause(pauseMillis);
      }
    }
  }

  /** Returns once all have committed. The writer may cut a batch between any two units. */
  public void runEach(List<? extends List<? extends Step>> units) throws IOException {
    var tickets = new ArrayList<Ticket>();
    for (List<? extends Step> unit : units) {
      tickets.add(submit(unit));
    }
    for (Ticket ticket : tickets) {
      await(ticket);
    }
  }

  /** Queues the steps as one unit. Follow with {@link #await} or a wake of the writer. */
  public Ticket submit(List<? extends Step> steps) throws IOException {
    if (steps.stream().anyMatch(step -> step.sizeBytes() > 0)) {
      commit.awaitRoom();
    }
    while (true) {
      for (Step step : steps) {
        step.getReady();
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
    unheardAcks.submitRepairs();
    try {
      steps.forEach(step -> step.accept(changes));
    } catch (RuntimeException | Error e) {
      commit.haltFor(e);
      throw e;
    }
    return commit.submit(
        changes,
        failure -> {
          synchronized (lock) {
            steps.forEach(step -> step.finish(failure == null));
            if (failure instanceof RejectedException refusal) {
              steps.forEach(step -> step.refused(this, refusal));
            }
          }
        });
  }

  /** Sets aside a message that would otherwise be lost, or as much of it as fits. */
  public Ticket keep(DestinationName destination, int priority, Content content, String reason) {
    Content kept =
        (long) content.sizeBytes() + COPY_OVERHEAD_BYTES > writer.maxPacketBytes()
            ? content.withoutBody()
            : content;
    Change keeping = target -> target.keepRefused(destination, priority, kept, reason);
    Ticket ticket =
        commit.submit(List.of(new Change.Sized(kept.sizeBytes(), keeping)), Ticket.Outcome.IGNORED);
    commit.wake();
    return ticket;
  }

  /** Returns once everything submitted so far has its outcome. */
  public void flush() throws IOException {
    await(commit.submit(List.of(), Ticket.Outcome.IGNORED));
  }

  /** As {@link #flush}, but returns false if that must wait for room, which the caller may free. */
  public boolean flushUnlessBlocked() throws IOException {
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

  /** Returns once the ack has committed or, if nobody waits for it, has taken effect in memory. */
  public void ack(Ack ack, boolean awaited) throws IOException {
    CompletableFuture<Boolean> copy = Moves.takeCopyOf(ack.messageId());
    if (!awaited && unheardAcks.awaitRoom()) {
      unheardAcks.submit(ack, copy);
    } else if (!isStored(copy)) {
      unheardAcks.submit(ack, copy);
    } else if (awaited && Bulk.takes(ack)) {
      commit.awaitRoomToGather();
      unheardAcks.submit(ack, null);
    } else {
      // After a failure the broker would neither deliver the message again nor let it go.
      insist(() -> run(List.of(ack)));
    }
  }

  /** Waits for the outcome of a copy, if one was sent. */
  public boolean isStored(@Nullable CompletableFuture<Boolean> copy) throws IOException {
    if (copy != null && !copy.getNow(false)) {
      flush();
      // Another thread may still be sending it, and may need a lock that this one holds.
      return copy.copy().completeOnTimeout(false, COPY_PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    }
    return true;
  }

  public void await(Ticket ticket) throws IOException {
    try {
      ticket.await();
    } catch (HaltedException e) {
      throw noReply.apply(e);
    }
  }

  /** Checked before anything is queued, since a message can be delivered before it is committed. */
  public void requireFits(Content content, Object destination, boolean copy)
      throws RejectedException {
    long neededBytes =
        (long) content.sizeBytes() + (copy ? COPY_OVERHEAD_BYTES : ROW_OVERHEAD_BYTES);
    long limitBytes = writer.maxPacketBytes();
    if (neededBytes > limitBytes) {
      statistics.refusals.incrementAndGet();
      throw new RejectedException(
          "The message %s for %s needs %d bytes, but MySQL's max_allowed_packet is %d. It was not stored. Raise max_allowed_packet, or send a smaller message."
              .formatted(content.messageId(), destination, neededBytes, limitBytes),
          null);
    }
  }
}
