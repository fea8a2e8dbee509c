package io.amqmysql.commit;

import io.amqmysql.threads.Clock;
import java.util.concurrent.TimeUnit;

/**
 * Decides whether a small batch should wait for senders that are about to come back.
 *
 * <p>A commit costs as much as ten rows. Written at once, the batches of many synchronous senders
 * settle at a few rows each, because most senders are still reading their last reply. So a batch
 * waits for as many senders as the last commit saw, and never for longer than that commit took. A
 * lone sender never waits. Not thread-safe.
 */
final class Linger {
  private static final long MAX_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

  /** A row takes MySQL about half of this, so with enough of them the rows outweigh the commit. */
  private static final long NANOS_WORTH_A_CHANGE = TimeUnit.MICROSECONDS.toNanos(70);

  private long startedNanos;
  private int mostWaiting;
  private int expected;
  private long enoughChanges;
  private long untilNanos;
  private final Clock clock;

  Linger(Clock clock) {
    this.clock = clock;
  }

  void turnStarted(int waitingThreads) {
    startedNanos = clock.nanos();
    mostWaiting = waitingThreads;
  }

  void saw(int waitingThreads) {
    mostWaiting = Math.max(mostWaiting, waitingThreads);
  }

  void turnEnded() {
    long now = clock.nanos();
    expected = mostWaiting;
    long tookNanos = Math.min(now - startedNanos, MAX_NANOS);
    untilNanos = now + tookNanos;
    enoughChanges = tookNanos / NANOS_WORTH_A_CHANGE;
  }

  /** How long acks that are due should wait, so as to share the commit of returning senders. */
  long nanosForCompany() {
    return expected == 0 ? 0 : untilNanos - clock.nanos();
  }

  /** Zero or less once the batch is to be written. */
  long nanosLeft(int awaitedTickets, int changes) {
    return expected < 2 || awaitedTickets >= expected || changes >= enoughChanges
        ? 0
        : untilNanos - clock.nanos();
  }
}
