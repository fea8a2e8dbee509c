package io.amqmysql.cli;

import io.amqmysql.transfer.Connector;
import io.amqmysql.transfer.Export;
import io.amqmysql.transfer.Summary;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.filter.DestinationFilter;

/** {@code export}: moves the messages out again. */
final class ExportCommand implements Command {
  private static final Option KAHADB =
      new Option("--to-kahadb", "FOLDER", "The KahaDB folder to create");
  private static final Option SCHEDULER =
      new Option(
          "--to-scheduler",
          "FOLDER",
          "The folder to create for scheduled messages: data/BROKER_NAME/scheduler");
  private static final Option PRIORITIZED =
      new Option(
          "--prioritized",
          "NAME",
          "A destination or wildcard whose policy has prioritizedMessages. Repeatable");
  private static final Option NO_LOCAL =
      new Option(
          "--no-local",
          "CLIENT:NAME",
          "A noLocal subscription that has not returned since its import, or none. Repeatable");

  @Override
  public String name() {
    return "export";
  }

  @Override
  public String purpose() {
    return "Copy the store, with its brokers stopped, into a new KahaDB folder";
  }

  @Override
  public List<Option> options() {
    return List.of(KAHADB, SCHEDULER, PRIORITIZED, NO_LOCAL);
  }

  @Override
  public List<String> examples() {
    return List.of(
        "--to-kahadb data/kahadb --to-scheduler data/localhost/scheduler",
        "--to-kahadb data/kahadb --prioritized orders --prioritized topic://alerts");
  }

  @Override
  public Exit run(Arguments arguments, Terminal terminal) throws Exception {
    Path kahaDb =
        arguments
            .path(KAHADB)
            .orElseThrow(() -> new UsageException("Name the new folder with " + KAHADB + "."));
    Path scheduler = arguments.path(SCHEDULER).orElse(null);
    if (scheduler != null && (isWithin(scheduler, kahaDb) || isWithin(kahaDb, scheduler))) {
      throw new UsageException(
          "Neither of " + KAHADB + " and " + SCHEDULER + " may lie within the other.");
    }
    List<DestinationFilter> prioritized =
        arguments.values(PRIORITIZED).stream()
            .map(
                name ->
                    DestinationFilter.parseFilter(
                        ActiveMQDestination.createDestination(
                            name, ActiveMQDestination.QUEUE_TYPE)))
            .toList();
    var login = new Login(arguments);
    try (Connector source = login.database()) {
      Summary summary =
          new Export(source, login.prefix, Set.copyOf(arguments.values(NO_LOCAL)), terminal::note)
              .run(
                  kahaDb,
                  scheduler,
                  destination ->
                      prioritized.stream().anyMatch(filter -> filter.matches(destination)));
      Summaries.print("Exported", summary, terminal);
    }
    return Exit.DONE;
  }

  private static boolean isWithin(Path inner, Path outer) {
    return inner.toAbsolutePath().normalize().startsWith(outer.toAbsolutePath().normalize());
  }
}
