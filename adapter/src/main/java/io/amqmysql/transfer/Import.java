package io.amqmysql.transfer;

import io.amqmysql.jdbc.Session;
import io.amqmysql.store.OwnedStore;
import io.amqmysql.tables.ImportRecord;
import io.amqmysql.tables.Overview;
import io.amqmysql.tables.TablePrefix;
import io.amqmysql.tables.Tables;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Fills the MySQL store from other stores. Until the result is verified, no broker starts on it.
 */
public final class Import {
  private final Connector target;
  private final TablePrefix prefix;
  private final ImportRecord record;
  private final boolean replace;
  private final Consumer<String> progress;

  /** With {@code replace}, all that the store holds is deleted first. */
  public Import(Connector target, TablePrefix prefix, boolean replace, Consumer<String> progress) {
    this.target = target;
    this.prefix = prefix;
    this.record = new ImportRecord(prefix);
    this.replace = replace;
    this.progress = progress;
  }

  /** Fails early, before a source is copied. The run checks again when it takes the store. */
  public void checkTarget() throws SQLException, IOException {
    try (Session session = target.connect()) {
      if (new Overview(prefix).hasTables(session)) {
        new Tables(prefix).schema.requireKnownFormat(session);
        requireNothingToLose(session);
      }
    }
  }

  private void requireNothingToLose(Session session) throws SQLException, RefusedException {
    ImportRecord.State state = record.read(session);
    if (replace || state.unfinished() != null) {
      return;
    }
    String remedy = " To delete all that it holds and import, add --replace.";
    if (state.source() != null) {
      throw new RefusedException("The store has already imported " + state.source() + "." + remedy);
    }
    if (!new Overview(prefix).isEmpty(session)) {
      throw new RefusedException("The store at " + target + " is not empty." + remedy);
    }
  }

  public Summary run(List<Source> sources) throws Exception {
    String run = Takeover.runName("import");
    var takeover =
        new Takeover(target, prefix) {
          @Override
          public void checkBeforeTaking(Session session) throws SQLException, IOException {
            requireNothingToLose(session);
          }
        };
    progress.accept("Taking the store at " + target);
    try (OwnedStore store = takeover.take(run, List.of(record.begin(run)))) {
      store.deleteEverything();
      var sink = new MySqlSink(store);
      Relay relay = Relay.copy(sources, sink, progress);
      sink.finish();
      Summary summary;
      try (var written = new MySqlSource(target, prefix)) {
        summary = relay.verify(List.of(written));
      }
      for (Source source : sources) {
        source.requireUnchanged();
      }
      recordEnd(run, sources);
      return summary;
    }
  }

  private void recordEnd(String run, List<Source> sources) throws SQLException, IOException {
    Long lastStockId =
        sources.get(0) instanceof StockSource stock ? stock.lastIdIfGuardedBy(target) : null;
    String description =
        sources.stream().map(Source::description).collect(Collectors.joining(" and "));
    try (Session session = target.connect()) {
      if (!run.equals(record.read(session).unfinished())) {
        throw new IOException("Another import has taken over the store. Let it finish.");
      }
      session.run(record.finish(run, description, lastStockId));
    }
  }
}
