package io.amqmysql.differential.run;

import static java.util.Objects.requireNonNull;

import io.amqmysql.differential.story.Step;
import io.amqmysql.differential.story.Story;
import io.amqmysql.support.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One side's broker through a story: its starts and stops, its standbys and its changes of store.
 */
final class Site implements AutoCloseable {
  /** What one story after another can use. */
  record Plot(Tables tables, int port, int neighbourPort) {
    static Plot of(Tables tables) {
      return new Plot(tables, Ports.free(), Ports.free());
    }
  }

  final Plot plot;
  final Side side;
  private final String name = "b" + UUID.randomUUID().toString().substring(0, 13);
  private final Step config;
  private final Path folder;
  private final Path log;
  private final Host lasting;
  private final List<Remote> remotes = new CopyOnWriteArrayList<>();
  private Host host;
  private @Nullable Remote broker;
  private @Nullable Remote standby;
  private @Nullable Remote neighbour;
  private boolean onKahaDb;
  private int kahaDbFolders;

  Site(Story story, Side side, Plot plot, Path folder, Host lasting) throws IOException {
    this.side = side;
    this.plot = plot;
    this.lasting = lasting;
    this.folder = Files.createDirectory(folder.resolve(side.name()));
    log = side.log(folder);
    host = lasting;
    config = story.configuration();
    onKahaDb = side == Side.KAHADB || config.has("start");
  }

  boolean onKahaDb() {
    return onKahaDb;
  }

  Remote broker() {
    return requireNonNull(broker);
  }

  /** The first start, or the one after a crash. */
  void startIn(Host next) throws IOException {
    host = next;
    if (standby == null) {
      broker = open(next);
      start();
    } else {
      promote();
    }
  }

  void start() throws IOException {
    broker().ask(order("start", host));
  }

  void stop() throws IOException {
    broker().ask(Step.of("stop"));
  }

  void launchStandby(Host in) throws IOException, InterruptedException {
    standby = open(in);
    standby.ask(order("standby", in).with("leaseMillis", in == lasting ? 1500 : 500));
    Thread.sleep(40); // It mostly waits by then. If not, the story is that of a restart.
  }

  void takeOver() throws IOException, InterruptedException {
    launchStandby(host);
    stop();
    promote();
  }

  private void promote() throws IOException {
    broker = standby;
    standby = null;
    broker().ask(Step.of("await"));
  }

  private Step order(String verb, Host in) {
    Tables tables = plot.tables();
    return new Step(verb, config.settings())
        .with("name", name)
        .with("port", plot.port())
        .with("data", folder.resolve("data"))
        .with("kahadb", onKahaDb ? kahaDb() : "")
        .with("doomed", in == lasting ? "" : "yes")
        .with("url", tables.database.url())
        .with("username", tables.database.user())
        .with("password", tables.database.password())
        .with("leaseMillis", in == lasting ? 10_000 : 500);
  }

  private Path kahaDb() {
    return folder.resolve("store" + kahaDbFolders);
  }

  /** Runs export or import on the stopped broker. KahaDB's side stays where it is. */
  void transfer(boolean toKahaDb) throws IOException {
    if (side == Side.KAHADB || toKahaDb == onKahaDb) {
      return;
    }
    kahaDbFolders += toKahaDb ? 1 : 0;
    String messages = Files.createDirectories(kahaDb()).resolve("kahadb").toString();
    String jobs = kahaDb().resolve("scheduler").toString();
    var words = new ArrayList<String>();
    if (toKahaDb) {
      words.addAll(List.of("export", "--to-kahadb", messages, "--to-scheduler", jobs));
      if (config.has("priorities")) {
        words.addAll(List.of("--prioritized", ">", "--prioritized", "topic://>"));
      }
    } else {
      words.addAll(List.of("import", "--replace", "--from-kahadb", messages));
      words.addAll(
          config.has("scheduler") ? List.of("--from-scheduler", jobs) : List.of("--no-scheduler"));
    }
    words.addAll(
        List.of("--url", plot.tables().database.url(), "--user", plot.tables().database.user()));
    Step command = Step.of("command");
    for (String word : words) {
      command = command.with(String.valueOf(command.settings().size()), word);
    }
    broker().ask(command);
    onKahaDb = toKahaDb;
  }

  /** A second broker, on KahaDB, which starts when it is first needed. */
  Remote neighbour() throws IOException {
    if (neighbour == null) {
      Path own = folder.resolve("neighbour");
      neighbour = open(lasting);
      neighbour.ask(
          Step.of("start")
              .with("neighbour", "yes")
              .with("name", name + "-neighbour")
              .with("port", plot.neighbourPort())
              .with("data", own)
              .with("kahadb", own));
    }
    return neighbour;
  }

  private Remote open(Host in) throws IOException {
    var remote = new Remote(in, log);
    remotes.add(remote);
    return remote;
  }

  /** For a story that hangs. */
  void logThreads() throws IOException {
    try (var remote = new Remote(host, log)) {
      remote.ask(Step.of("threads"));
    }
  }

  void stopAll() throws IOException {
    stop();
    if (neighbour != null) {
      neighbour.ask(Step.of("stop"));
    }
  }

  @Override
  public void close() throws IOException {
    for (Remote remote : remotes) {
      remote.close();
    }
  }
}
