package io.amqmysql.bench.scale;

import io.amqmysql.bench.load.Meter;
import io.amqmysql.bench.load.Workers;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.DoubleAccumulator;

/** The highest reading of a gauge while an action runs. */
final class Peak {
  private Peak() {}

  static double of(Callable<? extends Number> gauge, Duration pause, Meter.Span action)
      throws Exception {
    var peak = new DoubleAccumulator(Math::max, 0);
    var watcher = new Workers();
    watcher.add(
        () -> {
          peak.accumulate(gauge.call().doubleValue());
          Thread.sleep(pause.toMillis());
          return true;
        });
    try {
      action.await();
    } finally {
      watcher.cancel();
    }
    watcher.join();
    return peak.get();
  }
}
