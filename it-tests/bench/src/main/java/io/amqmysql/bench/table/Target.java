package io.amqmysql.bench.table;

import static io.amqmysql.bench.rig.Store.INSERT;
import static io.amqmysql.bench.rig.Store.KAHADB;
import static io.amqmysql.bench.rig.Store.STOCK;
import static io.amqmysql.bench.rig.Store.TUNED;

import io.amqmysql.bench.rig.Store;

/** The least ratio of this store's rate to a peer's that the project aims for. */
record Target(double ratio, Store peer) {
  /** What a plain {@code dataSource} must reach of the adapter's own pool, on loopback. */
  static final Target PLAIN_POOL = new Target(0.85, Store.MYSQL);

  static Target must(Workload workload, Network network) {
    boolean near = network == Network.LOOPBACK;
    double ratio =
        switch (workload) {
          case SEND1 -> near ? 1.3 : 3;
          case SEND32 -> 4;
          case TX100 -> near ? 2.5 : 7;
          case FLOW -> near ? 6 : 5;
          case TOPIC -> near ? 10 : 9;
          case DRAIN -> near ? 15 : 50;
          case RELAY -> 2;
        };
    return new Target(ratio, STOCK);
  }

  static Target goal(Workload workload, Network network) {
    boolean near = network == Network.LOOPBACK;
    return switch (workload) {
      case SEND1 -> new Target(0.9, INSERT);
      case SEND32, TOPIC, DRAIN -> new Target(near ? 2 : 1, KAHADB);
      case TX100 -> new Target(1, KAHADB);
      case FLOW -> new Target(near ? 1 : 0.5, KAHADB);
      case RELAY -> near ? new Target(1, KAHADB) : new Target(2, TUNED);
    };
  }
}
