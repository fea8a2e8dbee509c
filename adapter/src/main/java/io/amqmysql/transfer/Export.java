package io.amqmysql.transfer;

import static java.util.Objects.requireNonNull;

import io.amqmysql.jdbc.Session;
import io.amqmysql.store.OwnedStore;
import io.amqmysql.tables.Overview;
import io.amqmysql.tables.TablePrefix;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.openwire.OpenWireFormat;
import org.jspecify.annotations.Nullable;

/** Writes all that the MySQL store holds into new KahaDB folders, and leaves the store as it is. */
public final class Export {
  private final Connector source;
  private final TablePrefix prefix;
  private final Consumer<String> progress;

  public Export(Connector source, TablePrefix prefix, Consumer<String> progress) {
    this.source = source;
    this.prefix = prefix;
    this.progress = progress;
  }

  /**
   * The folders appear only when they are complete and verified.
   *
   * @param prioritized the destinations for which the next broker has prioritizedMessages on
   */
  public Summary run(
      Path kahaDb, @Nullable Path scheduler, Predicate<ActiveMQDestination> prioritized)
      throws Exception {
    var takeover =
        new Takeover(source, prefix) {
          @Override
          public void checkBeforeTaking(Session session) throws SQLException, IOException {
            StartGuard.requireNoUnfinishedImport(prefix, session);
            if (scheduler == null && new Overview(prefix).counts(session).scheduled() > 0) {
              throw new RefusedException(
                  "The store holds scheduled messages. Name a folder for them with --to-scheduler.");
            }
          }
        };
    Snapshot.of(source, prefix).close(); // Taking a store that is not there would create it.
    try (var messages = new NewFolder(kahaDb);
        NewFolder jobs = scheduler == null ? null : new NewFolder(scheduler)) {
      progress.accept("Taking the store at " + source);
      try (OwnedStore owned = takeover.take(Takeover.runName("export"), List.of())) {
        Path jobsDraft = jobs == null ? null : jobs.draft();
        Summary summary =
            verify(copy(messages.draft(), jobsDraft, prioritized), messages.draft(), jobsDraft);
        owned.sequencer().flush(); // Throws if a broker has taken over meanwhile.
        if (jobs != null) {
          jobs.publish();
        }
        messages.publish();
        return summary;
      }
    }
  }

  private Relay copy(Path messages, @Nullable Path jobs, Predicate<ActiveMQDestination> prioritized)
      throws Exception {
    try (var stored = new MySqlSource(source, prefix);
        var sink = new KahaSink(messages, jobs, prioritized)) {
      Relay relay = Relay.copy(List.of(stored), sink, progress);
      sink.finish();
      return relay;
    }
  }

  private static Summary verify(Relay relay, Path messages, @Nullable Path jobs) throws Exception {
    try (var written = new KahaSource(messages, "the new KahaDB folder", null);
        Source scheduled =
            jobs == null
                ? null
                : SchedulerSource.open(
                    jobs,
                    OpenWireFormat.DEFAULT_STORE_VERSION,
                    requireNonNull(jobs.getParent()),
                    line -> {})) {
      return relay.verify(scheduled == null ? List.of(written) : List.of(written, scheduled));
    }
  }
}
