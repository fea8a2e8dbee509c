package io.amqmysql.bench.scale;

import io.amqmysql.bench.load.Settle;
import io.amqmysql.bench.load.Traffic;
import io.amqmysql.bench.rig.Rig;
import java.time.Duration;
import org.apache.activemq.command.ActiveMQQueue;

/** At the larger size, twice the broker's heap goes into a queue and out again after a restart. */
final class LargeBodies {
  private static final int MESSAGES = 100;
  private static final Duration HEAP_POLL = Duration.ofMillis(500);
  static final Bound HEAP_HOLDS = Bound.bothAtMost(Scale.HEAP_MEBIBYTES * 0.75);

  private LargeBodies() {}

  static void measure(Rig rig, int kibibytes, Findings findings) throws Exception {
    rig.reset();
    int bodyBytes = kibibytes * Traffic.KIBIBYTE;
    double mebibytes = (double) MESSAGES * bodyBytes / (1 << 20);
    var queue = new ActiveMQQueue("large");
    try (var traffic = new Traffic(rig, queue, bodyBytes, "")) {
      long startNanos = System.nanoTime();
      double heap = Peak.of(rig::heapAfterGcMebibytes, HEAP_POLL, () -> traffic.fill(MESSAGES));
      findings.add("MiB sent a second", mebibytes * 1e9 / (System.nanoTime() - startNanos));
      findings.add("peak heap after GC while sending, MiB", heap, HEAP_HOLDS);
      traffic.verify();

      rig.restart();
      startNanos = System.nanoTime();
      heap =
          Peak.of(
              rig::heapAfterGcMebibytes,
              HEAP_POLL,
              () -> {
                traffic.consume(1);
                Settle.at(MESSAGES, "messages drained", traffic::consumed);
              });
      findings.add("MiB drained a second", mebibytes * 1e9 / (System.nanoTime() - startNanos));
      findings.add("peak heap after GC while draining, MiB", heap, HEAP_HOLDS);
      traffic.verify();
    }
  }
}
