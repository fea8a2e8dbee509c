package io.amqmysql.bench.table;

import io.amqmysql.bench.load.Flow;
import io.amqmysql.bench.rig.BrokerSettings;
import io.amqmysql.bench.rig.MySql;
import io.amqmysql.bench.rig.Rig;
import io.amqmysql.bench.rig.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs each workload on each store and network, one broker at a time. The stores take turns at each
 * workload, since a shared machine's speed can halve between the start of a run and its end.
 */
public record Comparison(
    List<Store> stores,
    List<Network> networks,
    List<Workload> workloads,
    Duration window,
    long drainBacklog) {

  /** Prints the tables, draws the chart, and tells whether this store accounted for everything. */
  public boolean run(MySql database, BrokerSettings settings, Path chart) throws Exception {
    var results = new Results(this);
    var chores = new Chores(workloads);
    var features = new SqlFeatures(this);
    var rigs = new ArrayList<Rig>();
    try {
      for (var store : stores) {
        if (store != Store.INSERT) {
          var rig = new Rig(store, settings, database);
          rigs.add(rig);
          Flow.warmUp(rig, window);
          rig.stop();
        }
      }
      for (var workload : traffic()) {
        for (var network : networks) {
          for (var rig : rigs) {
            measure(rig, network.of(rig.store()), workload, results);
          }
          if (workload == Workload.SEND1 && stores.contains(Store.INSERT)) {
            results.add(Store.INSERT, network, workload, BareInsert.run(database, network, window));
          }
        }
      }
      for (var rig : rigs) {
        chores.run(rig);
        rig.stop();
      }
      for (var rig : rigs) {
        if (rig.store() == Store.MYSQL) {
          features.run(rig);
        }
      }
    } finally {
      for (var rig : rigs) {
        rig.close();
      }
    }
    if (!traffic().isEmpty()) {
      new Report(results).print();
      Files.writeString(chart, new Chart(results).svg());
      System.err.println("The chart is in " + chart);
    }
    chores.print();
    features.print();
    return results.thisStoreAccountsForAll();
  }

  List<Workload> traffic() {
    return workloads.stream().filter(Workload::isTraffic).toList();
  }

  private void measure(Rig rig, Network network, Workload workload, Results results)
      throws Exception {
    if (results.rate(rig.store(), network, workload).isPresent()) {
      return;
    }
    long startNanos = System.nanoTime();
    var outcome = new Trial(rig, network, window, drainBacklog).run(workload);
    rig.stop();
    results.add(rig.store(), network, workload, outcome);
    System.err.printf(
        "%-24s %-18s %-7s %,8.0f a second (took %.0f s) %s%n",
        rig.store().label(),
        network.label(),
        workload.label(),
        outcome.rate().median(),
        (System.nanoTime() - startNanos) / 1e9,
        outcome.mismatch().orElse(""));
  }
}
