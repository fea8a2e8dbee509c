package io.amqmysql.upstream;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.stream.Collectors.joining;

import io.amqmysql.support.ChildProcess;
import io.amqmysql.support.Folders;
import io.amqmysql.support.MySqlProcess;
import io.amqmysql.support.MySqlProcess.Flavor;
import io.amqmysql.support.MySqlServer;
import io.amqmysql.support.Project;
import io.amqmysql.upstream.Result.Outcome;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs waiting classes, one after another, in a network namespace with a MySQL of its own. Many
 * tests use fixed ports, so two of them cannot share a namespace.
 */
public final class Worker {
  static final String ALL_METHODS = ".*";

  private static final Duration CLASS_LIMIT = Duration.ofMinutes(20);

  /** Short, and loads the broker, the client, the store and the driver. */
  private static final String TYPICAL_CLASS = "bugs.AMQ3622Test";

  private static final List<String> JVM_OPTIONS =
      List.of(
          "-ea",
          "-Xms128m",
          "-Xmx2g",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-Djdk.net.hosts.file=" + Workspace.HOSTS,
          "-Djava.net.preferIPv4Stack=true",
          "-Dlog4j2.level=INFO",
          "-Dorg.apache.activemq.default.directory.prefix=target/",
          "-Dorg.apache.activemq.AutoFailTestSupport.disableSystemExit=true",
          "-Dorg.apache.activemq.broker.jmx.createConnector=false");

  private final MySqlServer mysql;
  private final Path folder;
  private final Expected expected = Expected.read();

  private Worker(MySqlServer mysql, Path folder) throws IOException {
    this.mysql = mysql;
    this.folder = folder;
  }

  static ChildProcess start() throws IOException {
    return ChildProcess.start(
        "upstream-worker",
        List.of(
            "unshare",
            "--net",
            "--map-root-user",
            "sh",
            "-c",
            "ip link set lo up && exec \"$@\"",
            "sh",
            Project.java(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Djava.io.tmpdir=" + Workspace.SCRATCH,
            "-cp",
            System.getProperty("java.class.path"),
            Worker.class.getName()));
  }

  public static void main(String[] args) throws Exception {
    try (var server =
        MySqlProcess.start(
            Flavor.MYSQL,
            "--skip-log-bin",
            "--performance-schema=OFF",
            "--innodb-doublewrite=OFF",
            "--innodb-file-per-table=OFF",
            "--innodb-log-writer-threads=OFF",
            "--innodb-flush-method=nosync",
            "--tls-version=")) {
      var worker = new Worker(server.server(), Files.createTempDirectory("worker").resolve("run"));
      worker.shareClasses();
      for (Path ticket : waiting()) {
        worker.take(ticket);
      }
    }
  }

  private static List<Path> waiting() throws IOException {
    try (var tickets = Files.list(Workspace.WAITING)) {
      return tickets.sorted().toList();
    }
  }

  /** One worker dumps the classes that a test loads, which halves each later JVM's start. */
  private void shareClasses() throws IOException, SQLException, InterruptedException {
    if (waiting().size() > 20 && Workspace.SCRATCH.resolve("dumping").toFile().createNewFile()) {
      Path dump = folder.resolveSibling("classes.jsa");
      onMySql(TYPICAL_CLASS, ALL_METHODS, "-XX:ArchiveClassesAtExit=" + dump);
      Files.move(dump, Workspace.SHARED_CLASSES, ATOMIC_MOVE);
    }
  }

  private void take(Path ticket) throws IOException, SQLException, InterruptedException {
    Path taken = folder.resolveSibling("ticket");
    if (!ticket.toFile().renameTo(taken.toFile())) {
      return;
    }
    String testClass = ticket.getFileName().toString();
    String methods = Files.readString(taken);
    List<Result> results =
        onMySql(testClass, methods, "-XX:SharedArchiveFile=" + Workspace.SHARED_CLASSES);
    List<String> surprises = expected.surprises(testClass, results);
    if (!surprises.isEmpty()) {
      String again = anyOf(surprises);
      merge(Workspace.kahaDbResults(testClass), again, run(testClass, again, "kahadb", List.of()));
    }
    merge(Workspace.results(testClass), methods, results);
  }

  static String anyOf(Collection<String> methods) {
    return methods.contains(ClassRun.WHOLE_CLASS)
        ? ALL_METHODS
        : methods.stream().map(Pattern::quote).collect(joining("|"));
  }

  /** Replaces the results of the methods that ran, and keeps the others. */
  private void merge(Path file, String methods, List<Result> fresh) throws IOException {
    Stream<Result> kept = Result.readAll(file).stream().filter(r -> !r.method().matches(methods));
    Path draft = folder.resolveSibling("draft");
    Files.write(draft, Stream.concat(kept, fresh.stream()).map(Result::line).toList());
    Files.move(draft, file, ATOMIC_MOVE);
  }

  private List<Result> onMySql(String testClass, String methods, String sharing)
      throws IOException, SQLException, InterruptedException {
    String url = mysql.url("upstream") + "?sslMode=DISABLED&allowPublicKeyRetrieval=true";
    return run(
        testClass, methods, "mysql", List.of(sharing, "-D" + StandIn.URL_PROPERTY + "=" + url));
  }

  /** After a test that hangs, the methods that remain get a new JVM. */
  private List<Result> run(String testClass, String methods, String store, List<String> options)
      throws IOException, SQLException, InterruptedException {
    Path log = Workspace.LOGS.resolve(testClass + "." + store + ".log");
    Files.deleteIfExists(log);
    Path file = folder.resolve("results");
    var results = new ArrayList<Result>();
    String remaining = methods;
    while (true) {
      clear();
      var command = new ArrayList<>(List.of(Project.java(), "-cp", classPath(store)));
      command.addAll(JVM_OPTIONS);
      command.addAll(options);
      command.add("-Djava.io.tmpdir=" + folder.resolve("target"));
      command.addAll(
          List.of(
              ClassRun.class.getName(), Workspace.PACKAGE + testClass, remaining, file.toString()));
      Process jvm =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(log.toFile()))
              .start();
      boolean ended = jvm.waitFor(CLASS_LIMIT.toSeconds(), TimeUnit.SECONDS);
      int exit = jvm.destroyForcibly().waitFor();
      List<Result> fresh = Result.readAll(file);
      results.addAll(fresh);
      if (exit != ClassRun.CUT_SHORT) {
        if (exit != 0) {
          String why = ended ? "The JVM ended with " + exit : "The class ran out of time";
          results.add(new Result(Outcome.FAILED, ClassRun.WHOLE_CLASS, why));
        }
        return results;
      }
      String done = anyOf(fresh.stream().map(Result::method).distinct().toList());
      remaining = "(?!(?:" + done + ")$)(?:" + remaining + ")";
    }
  }

  /** An empty database, and a working folder that looks like ActiveMQ's module. */
  private void clear() throws IOException, SQLException {
    mysql.execute("DROP DATABASE IF EXISTS upstream", "CREATE DATABASE upstream");
    Folders.delete(folder);
    Files.createDirectories(folder.resolve("target/activemq-data"));
    for (String path : List.of("src/test/resources", "target/test-classes")) {
      Path link = folder.resolve(path);
      Files.createDirectories(link.getParent());
      Files.createSymbolicLink(link, Workspace.RESOURCES);
    }
  }

  private static String classPath(String store) {
    var jars = new ArrayList<Path>();
    if (store.equals("mysql")) {
      jars.add(Workspace.STAND_IN);
    }
    jars.add(Workspace.RUNNER);
    List<Path> testJars = Workspace.testJars();
    for (Path jar : Workspace.jars()) {
      jars.add(testJars.contains(jar) ? Workspace.TEST_JARS.resolve(jar.getFileName()) : jar);
    }
    return jars.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }
}
