package io.amqmysql.bench.load;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import org.HdrHistogram.Recorder;

/** Samples work that is going on in other threads. */
public record Meter(Callable<Long> messages, LongSupplier roundTrips, Recorder latencyNanos) {
  /** Lasts as long as the sample. */
  public interface Span {
    void await() throws Exception;
  }

  public Sample sample(Duration duration) throws Exception {
    return during(() -> Thread.sleep(duration.toMillis()));
  }

  public Sample during(Span span) throws Exception {
    long messagesBefore = messages.call();
    long tripsBefore = roundTrips.getAsLong();
    latencyNanos.reset();
    long startNanos = System.nanoTime();
    span.await();
    return new Sample(
        messages.call() - messagesBefore,
        (System.nanoTime() - startNanos) / 1e9,
        roundTrips.getAsLong() - tripsBefore,
        latencyNanos.getIntervalHistogram());
  }

  public Rate measure(Duration window) throws Exception {
    return Rate.onceLevel(() -> sample(window), Rate.MAX_WARM_UPS);
  }
}
