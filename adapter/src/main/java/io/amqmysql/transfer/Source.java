package io.amqmysql.transfer;

import io.amqmysql.jdbc.Session;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A store, or a scheduler's folder, that is open for reading and closed to brokers. */
public abstract class Source implements Closeable {
  Source() {}

  /** For people, so without a password. */
  abstract String description();

  /** Where it lies, as a broker on the session's database would find it. */
  List<Origin> origins(Session target) throws SQLException, IOException {
    return List.of();
  }

  /** How many messages {@link #readInto} has to find, by a count that does not depend on it. */
  abstract long messageCount() throws Exception;

  /** Tells of a topic before its messages, which come in the order of their delivery. */
  abstract void readInto(Sink sink) throws Exception;

  /** By producer, the last send that it stored, where it remembers that beyond the message. */
  Map<String, Long> lastSends() throws Exception {
    return Map.of();
  }

  /** Throws if something wrote here since it was opened, in spite of the lock. */
  void requireUnchanged() throws Exception {}
}
