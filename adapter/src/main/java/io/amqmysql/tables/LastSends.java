package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Moves each producer's last send into and out of {@code amq_producer}, while no broker runs. */
public final class LastSends {
  private static final int SLOTS = 4096;

  private record Row(int slot, long recency, String producer, long sequence) {}

  private final TablePrefix prefix;

  public LastSends(TablePrefix prefix) {
    this.prefix = prefix;
  }

  /** The least recent first. */
  public Map<String, Long> read(Session session) throws SQLException {
    var last = new LinkedHashMap<String, Long>();
    rows(session).forEach(row -> last.put(row.producer(), row.sequence()));
    return last;
  }

  /** Statements that note the sends which the store has not seen, for as many as there is room. */
  public List<Sql> raise(Session session, Map<String, Long> sends) throws SQLException {
    List<Row> rows = rows(session);
    var byProducer = new HashMap<String, Row>();
    rows.forEach(row -> byProducer.put(row.producer(), row));
    var used = new HashSet<>(rows.stream().map(Row::slot).toList());
    Iterator<Integer> slots =
        IntStream.concat(
                IntStream.range(0, SLOTS).filter(slot -> !used.contains(slot)),
                rows.stream().filter(row -> !sends.containsKey(row.producer())).mapToInt(Row::slot))
            .iterator();
    long recency = rows.isEmpty() ? 0 : rows.get(rows.size() - 1).recency();
    // Having reached 0, the scheduler, a send counts as stored in all of its destinations.
    String replace =
        prefix.apply(
            "REPLACE INTO amq_producer (slot, recency, producer_id, last_sequence, reached) VALUES (?, ?, ?, ?, '[0]')");
    var statements = new ArrayList<Sql>();
    for (Map.Entry<String, Long> send : sends.entrySet()) {
      Row known = byProducer.get(send.getKey());
      if (known == null ? slots.hasNext() : known.sequence() < send.getValue()) {
        int slot = known == null ? slots.next() : known.slot();
        statements.add(Sql.of(replace, slot, ++recency, send.getKey(), send.getValue()));
      }
    }
    return statements;
  }

  private List<Row> rows(Session session) throws SQLException {
    String select =
        "SELECT slot, recency, CAST(producer_id AS BINARY), last_sequence FROM amq_producer ORDER BY recency";
    return session.query(
        Sql.of(prefix.apply(select)),
        row -> new Row(row.getInt(1), row.getLong(2), Columns.text(row, 3), row.getLong(4)));
  }
}
