package io.amqmysql.bench.table;

import java.util.Locale;

/** The rows of the table. {@link Trial} runs them. */
public enum Workload {
  SEND1,
  SEND32,
  TX100,
  FLOW,
  TOPIC,
  DRAIN,
  RELAY;

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
