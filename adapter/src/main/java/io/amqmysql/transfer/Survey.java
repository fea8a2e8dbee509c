package io.amqmysql.transfer;

/** What a pass found in one source, whether or not its target took it. */
final class Survey {
  private final Tally tally = new Tally();
  private long newestMillis;

  void add(Tally.Series series, long checksum, long arrivedMillis) {
    tally.add(series, checksum);
    newestMillis = Math.max(newestMillis, arrivedMillis);
  }

  /** Destinations alone do not count. */
  boolean isEmpty() {
    return digest() == 0;
  }

  /** Stays the same while a broker only starts and stops on the source. */
  long digest() {
    return tally.digest();
  }

  /** When its broker took the last of its messages. */
  long newestMillis() {
    return newestMillis;
  }
}
