package io.amqmysql.transfer;

import static java.util.Objects.requireNonNull;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.SetupException;
import io.amqmysql.jdbc.Urls;
import io.amqmysql.owner.Standby;
import io.amqmysql.tables.ImportRecord;
import io.amqmysql.tables.Overview;
import io.amqmysql.tables.StockTables;
import io.amqmysql.tables.TablePrefix;
import java.io.File;
import java.sql.SQLException;
import org.apache.activemq.broker.BrokerService;
import org.jspecify.annotations.Nullable;

/** Keeps a broker from starting on a store that lacks messages which its user expects in it. */
public final class StartGuard implements Standby.Precondition {
  public static final String OUTDATED_IMPORT =
      "ACTIVEMQ_MSGS has gained messages since it was imported, which a broker on this store would not see."
          + " Stop every broker that uses it, and import again with --replace, which deletes all that this store holds."
          + " To start without them, set the adapter's ignoreStockTables property to true.";

  private final TablePrefix prefix;
  private final ImportRecord imports;
  private final @Nullable String url;
  private final @Nullable File schedulerFolder;
  private final boolean ignoreStockTables;

  /**
   * Creates the guard of one start.
   *
   * @param url null for a store on a dataSource
   * @param broker tells where it kept its messages while on another store
   */
  public StartGuard(
      TablePrefix prefix,
      @Nullable String url,
      @Nullable BrokerService broker,
      boolean ignoreStockTables,
      boolean ignoreKahaDb) {
    this.prefix = prefix;
    this.imports = new ImportRecord(prefix);
    this.url = url;
    this.schedulerFolder = broker == null ? null : broker.getSchedulerDirectoryFile();
    this.ignoreStockTables = ignoreStockTables;
  }

  @Override
  public void check(Session session) throws SQLException, SetupException {
    checkBeforeTaking(session);
    if (ignoreStockTables || !StockTables.DEFAULT.holdMessagesOrSubscriptions(session)) {
      return;
    }
    Long lastImportedId = imports.read(session).lastStockId();
    if (lastImportedId == null) {
      throw new SetupException(
          """
          The stock JDBC store's tables (ACTIVEMQ_MSGS, ACTIVEMQ_ACKS) still hold messages or \
          subscriptions, which this broker would not see. Stop every broker that uses them, put the \
          password in MYSQL_PASSWORD, and import them:
            %s
          Add --no-local CLIENT:NAME for each noLocal subscription, and fill in any ***.
          To start without them, set the adapter's ignoreStockTables property to true."""
              .formatted(importCommand(session)));
    }
    if (StockTables.DEFAULT.lastMessageId(session) > lastImportedId) {
      throw new SetupException(OUTDATED_IMPORT);
    }
  }

  @Override
  public void checkBeforeTaking(Session session) throws SQLException, SetupException {
    requireNoUnfinishedImport(prefix, session);
  }

  static void requireNoUnfinishedImport(TablePrefix prefix, Session session)
      throws SQLException, SetupException {
    String run = new ImportRecord(prefix).read(session).unfinished();
    if (run != null) {
      throw new SetupException(
          "The store is incomplete, because "
              + run
              + " has not finished. Wait for it or, if it was interrupted, run the same import command again.");
    }
  }

  /** The URL goes into the environment, since bin/activemq would break it at an ampersand. */
  private String importCommand(Session session) throws SQLException {
    boolean scheduled =
        schedulerFolder != null && KahaFolder.holdsJournal(schedulerFolder.toPath());
    return "MYSQL_URL=%s MYSQL_USER=%s bin/activemq mysql import --from-jdbc %s%s"
        .formatted(
            quoted(Urls.withoutPassword(url != null ? url : session.url())),
            quoted(Overview.username(session)),
            scheduled
                ? "--from-scheduler " + argument(requireNonNull(schedulerFolder).getAbsolutePath())
                : "--no-scheduler",
            prefix.equals(TablePrefix.DEFAULT) ? "" : " --table-prefix " + prefix.value());
  }

  /** An argument of bin/activemq passes through two shells. */
  private static String argument(String text) {
    return text.matches("[\\w./-]+") ? text : quoted(quoted(text));
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
