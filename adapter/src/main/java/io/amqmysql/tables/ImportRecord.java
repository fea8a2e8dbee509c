package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The columns of {@code amq_store} that say whether an import has begun or finished. */
public final class ImportRecord {
  /**
   * The columns.
   *
   * @param unfinished names the run that has begun to fill the store, and has not ended
   * @param source what the last finished import read
   * @param lastStockId if that was this database's stock tables: their highest message id
   */
  public record State(
      @Nullable String unfinished, @Nullable String source, @Nullable Long lastStockId) {
    public static final State NONE = new State(null, null, null);
  }

  private final TablePrefix prefix;

  public ImportRecord(TablePrefix prefix) {
    this.prefix = prefix;
  }

  public State read(Session session) throws SQLException {
    String select =
        """
        SELECT CAST(unfinished_import AS BINARY), CAST(imported_from AS BINARY), imported_stock_id
        FROM amq_store""";
    return session
        .query(
            Sql.of(prefix.apply(select)),
            row ->
                new State(
                    Columns.textOrNull(row, 1),
                    Columns.textOrNull(row, 2),
                    row.getObject(3, Long.class)))
        .stream()
        .findFirst()
        .orElse(State.NONE);
  }

  public Sql begin(String run) {
    return Sql.of(
        prefix.apply(
            """
        UPDATE amq_store SET unfinished_import = ?, imported_from = NULL, imported_stock_id = NULL
        WHERE id = 1"""),
        run);
  }

  /** Does nothing if another run has begun since. */
  public Sql finish(String run, String source, @Nullable Long lastStockId) {
    return Sql.of(
        prefix.apply(
            """
        UPDATE amq_store SET unfinished_import = NULL, imported_from = ?, imported_stock_id = ?
        WHERE id = 1 AND CAST(unfinished_import AS BINARY) = ?"""),
        source,
        lastStockId,
        run);
  }
}
