package io.amqmysql.bench.scale;

import io.amqmysql.bench.load.Settle;
import io.amqmysql.bench.load.Traffic;
import io.amqmysql.bench.rig.Rig;
import java.time.Duration;
import org.apache.activemq.command.ActiveMQDestination;

/** Producers that wait for no confirmation meet a database that answers late. */
final class SlowDatabase {
  private static final Duration POLL = Duration.ofMillis(250);

  private SlowDatabase() {}

  static void measure(Rig rig, int delayMillis, Duration window, Findings findings)
      throws Exception {
    var delay = Duration.ofMillis(delayMillis);
    measure(rig, DeepStore.QUEUE, delay, window, findings);
    measure(rig, DeepStore.TOPIC, delay, window, findings);
  }

  private static void measure(
      Rig rig, ActiveMQDestination destination, Duration delay, Duration window, Findings findings)
      throws Exception {
    var kind = destination.isQueue() ? "queue: " : "topic: ";
    rig.reset(Duration.ofNanos(1));
    DeepStore.subscribeOffline(rig);
    try (var traffic = new Traffic(rig, destination, Traffic.KIBIBYTE, "&jms.useAsyncSend=true")) {
      long rowsBefore = rig.database().status("Innodb_rows_inserted");
      traffic.produce(2, 1);
      double unhindered = traffic.sends().sample(window).rate();
      rig.setDelay(delay);
      double waiting =
          Peak.of(
              () ->
                  traffic.ledger().confirmed()
                      + rowsBefore
                      - rig.database().status("Innodb_rows_inserted"),
              POLL,
              () -> {
                Thread.sleep(window.toMillis() * 2);
                double slowed = traffic.sends().sample(window.multipliedBy(3)).rate();
                findings.add(kind + "sends a second before the delay", unhindered);
                findings.add(kind + "sends a second with it", slowed, Bound.ratioAtMost(0.5));
              });
      findings.add(
          kind + "most sent but not yet stored, MiB",
          waiting / Traffic.KIBIBYTE,
          Bound.bothAtMost(Scale.HEAP_MEBIBYTES / 4.0));
      findings.add(kind + "heap after GC, MiB", rig.heapAfterGcMebibytes(), LargeBodies.HEAP_HOLDS);
      rig.setDelay(Duration.ZERO);
      traffic.stop();
      Settle.at(traffic.ledger().confirmed(), "rows stored", rig::messageRows);
    }
  }
}
