package io.amqmysql.bench.load;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a count for as long as it keeps moving, since stores differ widely in speed. */
public final class Settle {
  static final Duration PATIENCE = Duration.ofSeconds(10);

  private Settle() {}

  /** Throws a {@link Ledger.Mismatch} if the count comes to rest anywhere else. */
  public static void at(long expected, String what, Callable<Long> count) throws Exception {
    at(expected, what, count, PATIENCE);
  }

  static void at(long expected, String what, Callable<Long> count, Duration patience)
      throws Exception {
    long previous = expected;
    long movedNanos = 0;
    for (long current; (current = count.call()) != expected; previous = current) {
      if (current != previous) {
        movedNanos = System.nanoTime();
      } else if (System.nanoTime() - movedNanos > patience.toNanos()) {
        throw new Ledger.Mismatch("%s: %,d instead of %,d".formatted(what, current, expected));
      }
      Thread.sleep(10);
    }
  }
}
