package io.amqmysql.tables;

import static java.util.Objects.requireNonNull;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.DestinationRow;
import java.sql.SQLException;
import java.util.List;

/** {@code amq_destination}: queues and topics. */
public final class DestinationTable {
  private final String insert;
  private final String markRemoved;
  private final String delete;
  private final String select;

  DestinationTable(TablePrefix prefix) {
    insert = prefix.apply("INSERT INTO amq_destination (id, type, name) VALUES (?, ?, ?)");
    markRemoved = prefix.apply("UPDATE amq_destination SET removed = 1 WHERE id = ?");
    delete = prefix.apply("DELETE FROM amq_destination WHERE id = ?");
    select =
        prefix.apply(
            "SELECT id, type, CAST(name AS BINARY), removed FROM amq_destination ORDER BY id");
  }

  Sql insert(DestinationRow row) {
    return Sql.of(insert, row.id(), row.name().type(), row.name().name());
  }

  Sql markRemoved(int id) {
    return Sql.of(markRemoved, id);
  }

  Sql delete(int id) {
    return Sql.of(delete, id);
  }

  public List<DestinationRow> readAll(Session session) throws SQLException {
    return session.query(
        Sql.of(select),
        row ->
            new DestinationRow(
                row.getInt(1),
                requireNonNull(Columns.destinationOrNull(row, 2)),
                row.getBoolean(4)));
  }
}
