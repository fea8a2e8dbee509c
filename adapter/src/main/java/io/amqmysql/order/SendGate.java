package io.amqmysql.order;

import io.amqmysql.model.RejectedException;
import io.amqmysql.threads.Clock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Holds a destination's sends back while the destination itself changes. If MySQL then refuses the
 * change, no send has built on it.
 */
public final class SendGate {
  private static final long PATIENCE_SECONDS = 10;

  private final ReentrantLock closed = new ReentrantLock();
  private final Clock clock;
  private final AtomicInteger closings = new AtomicInteger();
  private volatile boolean collecting;

  SendGate(Clock clock) {
    this.clock = clock;
  }

  <E extends Exception> void closedFor(Work<E> work) throws E {
    closed.lock();
    try {
      work.run();
    } finally {
      closings.incrementAndGet();
      closed.unlock();
    }
  }

  /** As {@link #closedFor}, for the broker's removal of an idle destination. */
  public void closedToCollect(Work<Exception> removal) throws Exception {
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
    return !closed.isLocked() || (collecting && closed.isHeldByCurrentThread());
  }

  /** Grows with every change of the destination or its subscriptions. */
  int closings() {
    return closings.get();
  }

  /** A removal takes the broker's locks, which the sender may hold, so that wait has an end. */
  void awaitOpen() throws RejectedException {
    for (long since = clock.nanos(); !isOpen(); clock.pause(1)) {
      if (collecting && clock.nanos() - since > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
        throw new RejectedException(
            "The destination is being removed as inactive. The message was not stored; send it again.",
            null);
      }
    }
  }
}
