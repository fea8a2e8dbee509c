package io.amqmysql.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits on conditions, with patience enough for a busy machine. */
public final class Wait {
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  private Wait() {}

  public static void until(String what, Callable<Boolean> condition) {
    await(what).until(condition);
  }

  public static void untilAsserted(ThrowingRunnable assertion) {
    await("an assertion").untilAsserted(assertion);
  }

  /** The common settings, for a wait that needs more. */
  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }
}
