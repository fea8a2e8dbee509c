package io.amqmysql.jdbc;

import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A connection's server-prepared statements. Their memory goes by parameters, so that is bounded.
 */
final class StatementCache {
  private static final int MAX_PARAMETERS = 60_000;

  private record Prepared(PreparedStatement statement, int parameters) {}

  private final JdbcConnection connection;
  private final Map<String, Prepared> leastRecentFirst = new LinkedHashMap<>(64, 0.75f, true);
  private int parameters;

  StatementCache(JdbcConnection connection) {
    this.connection = connection;
  }

  PreparedStatement statementFor(Sql sql) throws SQLException {
    Prepared prepared = leastRecentFirst.get(sql.text());
    if (prepared == null) {
      Iterator<Prepared> oldest = leastRecentFirst.values().iterator();
      while (parameters + sql.parameterCount() > MAX_PARAMETERS && oldest.hasNext()) {
        Prepared evicted = oldest.next();
        oldest.remove();
        parameters -= evicted.parameters();
        evicted.statement().setPoolable(false);
        evicted.statement().close();
      }
      prepared = new Prepared(connection.serverPrepareStatement(sql.text()), sql.parameterCount());
      leastRecentFirst.put(sql.text(), prepared);
      parameters += prepared.parameters();
    }
    return prepared.statement();
  }
}
