package io.amqmysql.store;

import io.amqmysql.model.RejectedException;
import io.amqmysql.model.Threads;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Holds a destination's sends back while the destination itself changes. If MySQL then refuses the
 * change, no send has built on it.
 */
final class SendGate {
  private static final long PATIENCE_SECONDS = 10;

  private final ReentrantLock closed = new ReentrantLock();
  private volatile boolean collecting;

  <E extends Exception> void closedFor(Work<E> work) throws E {
    closed.lock();
    try {
      work.run();
    } finally {
      closed.unlock();
    }
  }

  /** As {@link #closedFor}, for the broker's removal of an idle destination. */
  void closedToCollect(Work<Exception> removal) throws Exception {
    closedFor(
        () -> {
          collecting = true;
          try {
            removal.run();
          } finally {
            collecting = false;
          }
        });
  }

  boolean isCollecting() {
    return collecting;
  }

  boolean isOpen() {
    return !closed.isLocked() || closed.isHeldByCurrentThread();
  }

  /** A removal takes the broker's locks, which the sender may hold, so that wait has an end. */
  void awaitOpen() throws RejectedException {
    for (long since = System.nanoTime(); !isOpen(); Threads.pause(1)) {
      if (collecting && System.nanoTime() - since > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
        throw DeadLetters.noting(
            new RejectedException(
                "The destination is being removed as inactive. The message was not stored; send it again.",
                null));
      }
    }
  }
}
