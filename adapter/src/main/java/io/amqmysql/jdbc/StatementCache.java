package io.amqmysql.jdbc;

import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection's server-prepared statements. Their memory goes by parameters, so that is bounded.
 */
final class StatementCache {
  private static final Logger LOG = LoggerFactory.getLogger(StatementCache.class);
  private static final int MAX_PARAMETERS = 60_000;
  private static final long ASK_AGAIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private record Prepared(PreparedStatement statement, int parameters) {}

  private final JdbcConnection connection;
  private final Map<String, Prepared> leastRecentFirst = new LinkedHashMap<>(64, 0.75f, true);
  private int parameters;
  private long askAgainNanos = System.nanoTime();
  private boolean reported;

  StatementCache(JdbcConnection connection) {
    this.connection = connection;
  }

  /** Null while the server has no statement to spare. */
  @Nullable PreparedStatement statementFor(Sql sql) throws SQLException {
    Prepared prepared = leastRecentFirst.get(sql.text());
    if (prepared != null) {
      return prepared.statement();
    }
    if (System.nanoTime() - askAgainNanos < 0) {
      return null;
    }
    try {
      return prepare(sql);
    } catch (SQLException e) {
      if (!SqlErrors.deniesPreparing(e)) {
        throw e;
      }
      askAgainNanos = System.nanoTime() + ASK_AGAIN_NANOS;
      if (!reported) {
        reported = true;
        LOG.warn(
            "The store writes more slowly, as text, whenever MySQL will not prepare a statement: {}",
            SqlErrors.describe(e));
      }
      return null;
    }
  }

  private PreparedStatement prepare(Sql sql) throws SQLException {
    Iterator<Prepared> oldest = leastRecentFirst.values().iterator();
    while (parameters + sql.parameterCount() > MAX_PARAMETERS && oldest.hasNext()) {
      Prepared evicted = oldest.next();
      oldest.remove();
      parameters -= evicted.parameters();
      evicted.statement().setPoolable(false);
      evicted.statement().close();
    }
    PreparedStatement statement = connection.serverPrepareStatement(sql.text());
    leastRecentFirst.put(sql.text(), new Prepared(statement, sql.parameterCount()));
    parameters += sql.parameterCount();
    return statement;
  }
}
