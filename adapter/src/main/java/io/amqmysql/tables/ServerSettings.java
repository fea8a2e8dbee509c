package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.SetupException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The server settings on which the store's guarantees depend. */
public record ServerSettings(
    int flushLogAtCommit, boolean binaryLog, long syncBinlog, String binlogFormat) {

  public static ServerSettings read(Session session) throws SQLException {
    Map<String, String> values =
        session.variables(
            List.of("innodb_flush_log_at_trx_commit", "log_bin", "sync_binlog", "binlog_format"));
    return new ServerSettings(
        Integer.parseInt(values.getOrDefault("innodb_flush_log_at_trx_commit", "1")),
        "ON".equals(values.get("log_bin")),
        Long.parseLong(values.getOrDefault("sync_binlog", "1")),
        values.getOrDefault("binlog_format", "ROW"));
  }

  public void requireUsable() throws SetupException {
    if (binaryLog && binlogFormat.equals("STATEMENT")) {
      throw new SetupException(
          "The server has binlog_format=STATEMENT, which cannot log the store's READ COMMITTED writes. Set binlog_format=ROW.");
    }
  }

  /** Each setting that can lose a confirmed commit, with its remedy. */
  public List<String> risks() {
    var risks = new ArrayList<String>();
    if (flushLogAtCommit != 1 && flushLogAtCommit != 3) {
      risks.add(
          "innodb_flush_log_at_trx_commit is "
              + flushLogAtCommit
              + ", so a crash of the database's machine can lose confirmed messages. Set it to 1.");
    }
    if (binaryLog && syncBinlog != 1) {
      risks.add(
          "sync_binlog is "
              + syncBinlog
              + ", so after a crash of the database's machine, replicas can lack confirmed messages. Set it to 1.");
    }
    return risks;
  }
}
