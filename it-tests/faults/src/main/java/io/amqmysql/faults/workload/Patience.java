package io.amqmysql.faults.workload;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Waits that end in Awaitility's {@code ConditionTimeoutException}, named after their goal. */
public final class Patience {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private Patience() {}

  public static void until(String goal, Callable<Boolean> reached) {
    await(goal)
        .atMost(LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .until(reached);
  }

  /** Gives up only when the counter stands still. */
  public static void whileAdvancing(String goal, LongSupplier counter, BooleanSupplier reached) {
    while (!reached.getAsBoolean()) {
      long before = counter.getAsLong();
      until(goal, () -> reached.getAsBoolean() || counter.getAsLong() > before);
    }
  }
}
