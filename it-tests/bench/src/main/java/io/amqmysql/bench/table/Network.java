package io.amqmysql.bench.table;

import java.time.Duration;

/** What lies between the broker and MySQL. */
public enum Network {
  LOOPBACK("MySQL on loopback", Duration.ZERO),
  DELAYED("MySQL 1 ms away", Duration.ofMillis(1));

  private final String label;
  private final Duration delay;

  Network(String label, Duration delay) {
    this.label = label;
    this.delay = delay;
  }

  String label() {
    return label;
  }

  Duration delay() {
    return delay;
  }
}
