package io.amqmysql.bench.rig;

/** What the benchmark compares. */
public enum Store {
  MYSQL("this store"),
  DBCP("this store, plain DBCP2"),
  STOCK("stock JDBC"),
  TUNED("stock JDBC, tuned"),
  KAHADB("KahaDB"),
  /** A prepared statement with no broker before it: the most that a lone sender could get. */
  INSERT("bare INSERT");

  private final String label;

  Store(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  public boolean isOurs() {
    return this == MYSQL || this == DBCP;
  }
}
