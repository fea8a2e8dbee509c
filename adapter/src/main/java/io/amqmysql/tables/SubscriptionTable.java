package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.SubscriptionRow;
import java.sql.SQLException;
import java.util.List;

/** {@code amq_subscription}: durable subscriptions. */
public final class SubscriptionTable {
  /** Not 1 or -1, which the driver reads as true. */
  private static final int NO_LOCAL_UNKNOWN = -2;

  private final String insert;
  private final String setNoLocal;
  private final String markRemoved;
  private final String delete;
  private final String select;

  SubscriptionTable(TablePrefix prefix) {
    insert =
        prefix.apply(
            """
        INSERT INTO amq_subscription
          (id, destination_id, client_id, name, selector, no_local, subscribed_to, created_after)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""");
    setNoLocal =
        prefix.apply(
            "UPDATE amq_subscription SET no_local = ? WHERE destination_id = ? AND id = ?");
    markRemoved =
        prefix.apply("UPDATE amq_subscription SET removed = 1 WHERE destination_id = ? AND id = ?");
    delete = prefix.apply("DELETE FROM amq_subscription WHERE destination_id = ?");
    select =
        prefix.apply(
            """
        SELECT id, destination_id, CAST(client_id AS BINARY), CAST(name AS BINARY), CAST(selector AS BINARY),
          no_local + 0, CAST(subscribed_to AS BINARY), created_after, removed
        FROM amq_subscription ORDER BY destination_id, id""");
  }

  Sql insert(SubscriptionRow row) {
    return Sql.of(
        insert,
        row.id(),
        row.destinationId(),
        row.clientId(),
        row.name(),
        row.selector(),
        row.noLocal() == null ? NO_LOCAL_UNKNOWN : row.noLocal() ? 1 : 0,
        row.subscribedTo(),
        row.createdAfter());
  }

  Sql setNoLocal(int destinationId, int id, boolean noLocal) {
    return Sql.of(setNoLocal, noLocal ? 1 : 0, destinationId, id);
  }

  Sql markRemoved(int destinationId, int id) {
    return Sql.of(markRemoved, destinationId, id);
  }

  Sql delete(int destinationId, int id) {
    return Sql.of(delete + " AND id = ?", destinationId, id);
  }

  Sql deleteAllOf(int destinationId) {
    return Sql.of(delete, destinationId);
  }

  public List<SubscriptionRow> readAll(Session session) throws SQLException {
    return session.query(
        Sql.of(select),
        row ->
            new SubscriptionRow(
                row.getInt(1),
                row.getInt(2),
                Columns.text(row, 3),
                Columns.text(row, 4),
                Columns.textOrNull(row, 5),
                row.getInt(6) == NO_LOCAL_UNKNOWN ? null : row.getInt(6) != 0,
                Columns.textOrNull(row, 7),
                row.getLong(8),
                row.getBoolean(9)));
  }
}
