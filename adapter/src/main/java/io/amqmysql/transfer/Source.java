package io.amqmysql.transfer;

import java.io.Closeable;

/** A store, or a scheduler's folder, that is open for reading and closed to brokers. */
public abstract class Source implements Closeable {
  Source() {}

  /** For people, so without a password. */
  abstract String description();

  /** How many messages {@link #readInto} has to find, by a count that does not depend on it. */
  abstract long messageCount() throws Exception;

  /** Tells of a topic before its messages, which come in the order of their delivery. */
  abstract void readInto(Sink sink) throws Exception;

  /** Throws if something wrote here since it was opened, in spite of the lock. */
  void requireUnchanged() throws Exception {}
}
