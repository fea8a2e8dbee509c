package io.amqmysql.transfer;

/**
 * A place where another store keeps its data, as it is at one moment.
 *
 * @param place a folder's real path, or the stock tables' prefix
 * @param description for people, so without a password
 * @param stamp cheap to take, and different after any change; empty if it is not known
 * @param mark when a folder was last written, or the stock tables' highest message id
 */
record Origin(Kind kind, String place, String description, String stamp, long mark) {
  enum Kind {
    KAHADB,
    SCHEDULER,
    /** The stock tables in the store's own database. */
    STOCK,
    STOCK_ELSEWHERE
  }

  boolean isFolder() {
    return kind == Kind.KAHADB || kind == Kind.SCHEDULER;
  }

  boolean isAt(Origin other) {
    return kind == other.kind && place.equals(other.place);
  }
}
