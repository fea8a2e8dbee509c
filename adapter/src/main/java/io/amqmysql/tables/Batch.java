package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.Change;
import io.amqmysql.model.Checkpoint;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Work that commits whole, and only together with a passed fence. It may be run more than once. */
public interface Batch {
  void commit(Session session, Marker expected) throws SQLException;

  /** Only advances the marker. */
  static Batch heartbeat(Tables tables) {
    return (session, expected) -> session.runPrepared(tables.marker.fence(expected));
  }

  /** A small write, which tells whether the server takes any. */
  static Batch probe(Tables tables) {
    return transaction(tables, tables.messages.probe(), 0);
  }

  static Batch transaction(Tables tables, List<Sql> statements, long workBytes) {
    return (session, expected) -> {
      var script = new ArrayList<Sql>(statements.size() + 3);
      script.add(Sql.of("START TRANSACTION"));
      script.add(tables.marker.fence(expected));
      script.addAll(statements);
      script.add(Sql.of("COMMIT"));
      session.run(script, workBytes);
    };
  }

  /** Sends alone, as one statement in autocommit; empty if they are anything else, or too many. */
  static Optional<Batch> ofSends(Tables tables, List<Change> changes, long maxPacketBytes) {
    var adds = new ArrayList<Change.Add>(changes.size());
    for (Change change : changes) {
      if (!(change instanceof Change.Add add)) {
        return Optional.empty();
      }
      adds.add(add);
    }
    if (Chunks.split(adds, Change::sizeBytes, maxPacketBytes).size() != 1) {
      return Optional.empty();
    }
    return Optional.of(
        (session, expected) -> session.runPrepared(tables.messages.fencedInsert(adds, expected)));
  }

  static Batch of(Tables tables, List<Change> changes, Checkpoint checkpoint, long maxPacketBytes) {
    List<Sql> statements = new ChangeScript(tables, maxPacketBytes).build(changes, checkpoint);
    return transaction(
        tables,
        statements,
        Math.min(changes.stream().mapToLong(Change::sizeBytes).sum(), Integer.MAX_VALUE));
  }
}
