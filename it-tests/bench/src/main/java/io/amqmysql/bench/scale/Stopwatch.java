package io.amqmysql.bench.scale;

import io.amqmysql.bench.load.Meter;
import io.amqmysql.bench.rig.Rig;

/** What an action costs. */
final class Stopwatch {
  private Stopwatch() {}

  static double millis(Meter.Span action) throws Exception {
    long startNanos = System.nanoTime();
    action.await();
    return (System.nanoTime() - startNanos) / 1e6;
  }

  /** Processor time in the broker and MySQL together. */
  static double cpuMillis(Rig rig, Meter.Span action) throws Exception {
    double before = rig.cpuSeconds();
    action.await();
    return (rig.cpuSeconds() - before) * 1e3;
  }
}
