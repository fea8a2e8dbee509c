package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.jdbc.SqlErrors;
import java.sql.SQLException;
import java.util.Optional;

/** {@code amq_store}: one row with the format version, the last id given out, and the owner. */
public final class StoreTable {
  /**
   * The row.
   *
   * @param lastId the highest id that a destination or subscription has ever had
   */
  public record Row(int lastId, String owner, long leaseMillis) {}

  private final String selectVersion;
  private final String select;
  private final String recordId;
  private final String recordOwner;

  StoreTable(TablePrefix prefix) {
    selectVersion = prefix.apply("SELECT format_version FROM amq_store");
    select = prefix.apply("SELECT last_id, CAST(owner AS BINARY), lease_ms FROM amq_store");
    recordId = prefix.apply("UPDATE amq_store SET last_id = GREATEST(last_id, ?) WHERE id = 1");
    recordOwner =
        prefix.apply(
            "UPDATE amq_store SET owner = ?, lease_ms = ?, owned_since = UTC_TIMESTAMP(3) WHERE id = 1");
  }

  /** Empty until the schema is complete. Asks for nothing that another format might lack. */
  Optional<Integer> formatVersion(Session session) throws SQLException {
    try {
      return session.query(Sql.of(selectVersion), row -> row.getInt(1)).stream().findFirst();
    } catch (SQLException e) {
      if (SqlErrors.code(e) == SqlErrors.NO_SUCH_TABLE) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public Row read(Session session) throws SQLException {
    return session
        .query(Sql.of(select), row -> new Row(row.getInt(1), Columns.text(row, 2), row.getLong(3)))
        .stream()
        .findFirst()
        .orElse(new Row(0, "", 0));
  }

  Sql recordId(int id) {
    return Sql.of(recordId, id);
  }

  public Sql recordOwner(String owner, long leaseMillis) {
    return Sql.of(recordOwner, owner, leaseMillis);
  }
}
