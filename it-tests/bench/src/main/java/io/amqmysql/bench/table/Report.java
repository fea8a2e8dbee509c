package io.amqmysql.bench.table;

import static io.amqmysql.bench.load.Markdown.number;

import io.amqmysql.bench.load.Markdown;
import io.amqmysql.bench.load.Rate;
import io.amqmysql.bench.rig.Store;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Prints results as Markdown. */
record Report(Results results) {
  private static final String NONE = "–";

  void print() {
    for (var network : results.networks()) {
      byStore("Messages a second", network, Report::rate);
      if (results.stores().contains(Store.MYSQL) && results.stores().size() > 1) {
        ratios(network);
      }
      byStore("Latency in ms (p50 / p99)", network, Report::latency);
      if (network == Network.DELAYED) {
        byStore("Round trips a message", network, Report::roundTrips);
      }
    }
    System.out.println(
        "\nRates are the median of three samples ± half their range."
            + " ↑ marks one that was still rising when its warm-up ended.\n");
    if (results.mismatches().isEmpty()) {
      System.out.println("Every confirmed message was received once or found in its store.");
    }
    results.mismatches().forEach(text -> System.out.println("- **Check failed:** " + text));
  }

  private void byStore(String title, Network network, Function<Rate, String> format) {
    var columns = new ArrayList<>(List.of("workload"));
    results.stores().forEach(store -> columns.add(store.label()));
    Markdown.table(title + ", " + network.label(), columns);
    for (var workload : results.workloads()) {
      var cells = new ArrayList<>(List.of("`" + workload.label() + "`"));
      for (var store : results.stores()) {
        cells.add(results.rate(store, network, workload).map(format).orElse(NONE));
      }
      Markdown.row(cells);
    }
  }

  private void ratios(Network network) {
    Markdown.table(
        "This store's ratios, " + network.label(),
        List.of("workload", "to stock", "to tuned", "to KahaDB", "must", "goal", "plain DBCP2"));
    for (var workload : results.workloads()) {
      Markdown.row(
          List.of(
              "`" + workload.label() + "`",
              ratio(Store.MYSQL, Store.STOCK, network, workload),
              ratio(Store.MYSQL, Store.TUNED, network, workload),
              ratio(Store.MYSQL, Store.KAHADB, network, workload),
              judge(Store.MYSQL, Target.must(workload, network), network, workload),
              judge(Store.MYSQL, Target.goal(workload, network), network, workload),
              network == Network.LOOPBACK
                  ? judge(Store.DBCP, Target.PLAIN_POOL, network, workload)
                  : ratio(Store.DBCP, Store.MYSQL, network, workload)));
    }
  }

  private String ratio(Store store, Store peer, Network network, Workload workload) {
    return results.ratio(store, peer, network, workload).map(r -> number(r) + "×").orElse(NONE);
  }

  private String judge(Store store, Target target, Network network, Workload workload) {
    var bound = BigDecimal.valueOf(target.ratio()).stripTrailingZeros().toPlainString();
    return results
        .ratio(store, target.peer(), network, workload)
        .map(ratio -> "%s (%s)".formatted(Markdown.verdict(ratio >= target.ratio()), number(ratio)))
        .map(verdict -> "%s× %s: %s".formatted(bound, target.peer().label(), verdict))
        .orElse(NONE);
  }

  private static String rate(Rate rate) {
    return "%,.0f ±%.0f%%%s"
        .formatted(rate.median(), 100 * rate.spread(), rate.level() ? "" : " ↑");
  }

  private static String latency(Rate rate) {
    var median = rate.latencyMillis(50);
    return median.isEmpty()
        ? NONE
        : number(median.orElseThrow()) + " / " + number(rate.latencyMillis(99).orElseThrow());
  }

  private static String roundTrips(Rate rate) {
    return rate.roundTripsPerMessage() > 0 ? "%.3f".formatted(rate.roundTripsPerMessage()) : NONE;
  }
}
