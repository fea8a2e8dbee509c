package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.ProducerRow;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@code amq_producer}: the last send of each recent producer, by which a resend is recognised. */
public final class ProducerTable {
  private static final Pattern ID = Pattern.compile("\\d+");

  private final String replace;
  private final String deleteAll;
  private final String select;

  ProducerTable(TablePrefix prefix) {
    replace =
        prefix.apply(
            "REPLACE INTO amq_producer (slot, recency, producer_id, last_sequence, reached) VALUES ");
    deleteAll = prefix.apply("DELETE FROM amq_producer");
    select =
        prefix.apply(
            "SELECT slot, recency, CAST(producer_id AS BINARY), last_sequence, reached FROM amq_producer ORDER BY recency");
  }

  List<Sql> write(List<ProducerRow> producers, long maxPacketBytes) {
    return Chunks.inserts(
        replace, producers.stream().map(ProducerTable::values).toList(), maxPacketBytes);
  }

  private static List<@Nullable Object> values(ProducerRow row) {
    return Arrays.asList(
        row.slot(), row.recency(), row.producerId(), row.sequence(), row.reached().toString());
  }

  Sql deleteAll() {
    return Sql.of(deleteAll);
  }

  /** The least recent first. */
  public List<ProducerRow> readAll(Session session) throws SQLException {
    return session.query(
        Sql.of(select),
        row -> {
          Set<Integer> reached =
              ID.matcher(Columns.text(row, 5))
                  .results()
                  .map(id -> Integer.valueOf(id.group()))
                  .collect(Collectors.toUnmodifiableSet());
          return new ProducerRow(
              row.getInt(1), row.getLong(2), Columns.text(row, 3), row.getLong(4), reached);
        });
  }
}
