package io.amqmysql.bench.scale;

import static io.amqmysql.bench.load.Markdown.number;

import io.amqmysql.bench.load.Flow;
import io.amqmysql.bench.load.Markdown;
import io.amqmysql.bench.load.Meter;
import io.amqmysql.bench.load.Traffic;
import io.amqmysql.bench.rig.Rig;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.activemq.command.ActiveMQQueue;

/** A steady flow for twenty periods, with an old snapshot held open in the middle four. */
public final class Soak {
  private static final int PERIODS = 20;
  private static final int READER_OPENS = 8;
  private static final int READER_CLOSES = 12;
  private static final int COMPARED_PERIODS = 4;

  /** A collection finds more or fewer messages in flight, and InnoDB extends files in steps. */
  private static final double SLACK_MEBIBYTES = 32;

  private final Rig rig;
  private final Duration period;
  private final List<Period> periods = new ArrayList<>();

  private record Period(double rate, double perCpuSecond, double heap, double tables) {}

  public Soak(Rig rig, Duration total) {
    this.rig = rig;
    period = total.dividedBy(PERIODS);
  }

  public void run() throws Exception {
    rig.reset();
    Markdown.table(
        "soak",
        List.of(
            "minute",
            "reader",
            "messages a second",
            "messages a CPU-second",
            "heap after GC, MiB",
            "tables, MiB",
            "undo logs, MiB"));
    try (var traffic = new Traffic(rig, new ActiveMQQueue("soak"))) {
      var meter = Flow.throughQueue(traffic);
      runUntil(READER_OPENS, meter, "");
      try (var reader = rig.database().sql().connect();
          var statement = reader.createStatement()) {
        reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        statement.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        statement.execute("SELECT COUNT(*) FROM amq_messages");
        runUntil(READER_CLOSES, meter, "open");
      }
      runUntil(PERIODS, meter, "");
      judge();
      traffic.verify();
      System.out.printf(
          "%nAll %,d messages were received once or found in the store.%n",
          traffic.ledger().confirmed());
    }
  }

  private void runUntil(int count, Meter meter, String reader) throws Exception {
    while (periods.size() < count) {
      double cpuBefore = rig.cpuSeconds();
      var sample = meter.sample(period);
      var last =
          new Period(
              sample.rate(),
              sample.messages() / (rig.cpuSeconds() - cpuBefore),
              rig.heapAfterGcMebibytes(),
              fileMebibytes("name LIKE CONCAT(DATABASE(), '/%')"));
      periods.add(last);
      Markdown.row(
          List.of(
              "%.1f".formatted(periods.size() * period.toMillis() / 60e3),
              reader,
              number(last.rate()),
              number(last.perCpuSecond()),
              number(last.heap()),
              number(last.tables()),
              number(fileMebibytes("space_type = 'Undo'"))));
      rig.database().purgeBinaryLogs();
    }
  }

  private double fileMebibytes(String condition) throws Exception {
    var sql = "SELECT SUM(file_size) FROM information_schema.innodb_tablespaces WHERE " + condition;
    return rig.database().sql().number(sql) / (double) (1 << 20);
  }

  private void judge() {
    Markdown.table("verdicts", List.of("claim", "earlier", "later", "bound"));
    level("the rate does not sag", Period::rate, PERIODS);
    level("the rate a CPU-second does not sag", Period::perCpuSecond, PERIODS);
    level("the rate stays level under the reader", Period::rate, READER_CLOSES);
    level(
        "the rate a CPU-second stays level under the reader", Period::perCpuSecond, READER_CLOSES);
    flat("the heap does not grow", mean(Period::heap, READER_OPENS), mean(Period::heap, PERIODS));
    flat(
        "tables do not grow before the reader",
        tablesAt(READER_OPENS - COMPARED_PERIODS),
        tablesAt(READER_OPENS));
    flat(
        "tables stop growing after the reader",
        tablesAt(PERIODS - COMPARED_PERIODS),
        tablesAt(PERIODS));
  }

  private void level(String claim, ToDoubleFunction<Period> figure, int end) {
    verdict(claim, mean(figure, READER_OPENS), mean(figure, end), Bound.ratioAtLeast(0.8));
  }

  private static void flat(String claim, double earlier, double later) {
    var text = "%.0f MiB more at most".formatted(SLACK_MEBIBYTES);
    verdict(claim, earlier, later, new Bound(text, (a, b) -> b <= a + SLACK_MEBIBYTES));
  }

  private static void verdict(String claim, double earlier, double later, Bound bound) {
    Markdown.row(List.of(claim, number(earlier), number(later), bound.verdict(earlier, later)));
  }

  private double mean(ToDoubleFunction<Period> figure, int end) {
    return periods.subList(end - COMPARED_PERIODS, end).stream()
        .mapToDouble(figure)
        .average()
        .orElseThrow();
  }

  private double tablesAt(int end) {
    return periods.get(end - 1).tables();
  }
}
