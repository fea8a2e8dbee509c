package io.amqmysql.upstream;

import io.amqmysql.support.ChildProcess;
import io.amqmysql.support.Folders;
import java.beans.IntrospectionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The command {@code ./upstream-tests}. */
public final class UpstreamTests {
  private static final String USAGE =
      """
      Usage: ./upstream-tests [OPTION...] [CLASS[#METHOD]...]

      Runs ActiveMQ's published tests on this store: the named classes, or all that may use the
      default store. A class's package can be left out. Exits with 1 after any failure that is not
      in it-tests/upstream/expected-failures.txt. Needs Linux, unshare and ip.

        --resume    keep the results so far, and run the classes that have none
        --failed    keep the results so far, and run the unexpected failures again
        --others    take the classes that seem not to use the default store
        --list      print the classes, and run nothing
        --jobs N    classes at a time, each with a MySQL of its own (default: 4 for each core)
      """;
  private static final Set<String> FLAGS = Set.of("--resume", "--failed", "--others", "--list");

  private final Set<String> flags = new HashSet<>();
  private final Map<String, String> methodsByClass = new TreeMap<>();
  private final Expected expected = Expected.read();
  private int jobs = 4 * Runtime.getRuntime().availableProcessors();

  private UpstreamTests(List<String> args) throws IOException {
    var published = new PublishedTests(Workspace.testJars());
    for (var rest = args.iterator(); rest.hasNext(); ) {
      String arg = rest.next();
      if (FLAGS.contains(arg)) {
        flags.add(arg);
      } else if (arg.equals("--jobs")) {
        String number = rest.hasNext() ? rest.next() : "";
        if (!number.matches("[1-9]\\d{0,2}")) {
          throw new IllegalArgumentException("--jobs needs a number from 1 to 999.");
        }
        jobs = Integer.parseInt(number);
      } else if (arg.startsWith("-")) {
        throw new IllegalArgumentException("There is no option " + arg + ". See --help.");
      } else {
        String[] parts = arg.split("#", 2);
        String methods = parts.length == 1 ? Worker.ALL_METHODS : Worker.anyOf(List.of(parts[1]));
        for (String testClass : published.named(parts[0])) {
          methodsByClass.merge(testClass, methods, (one, other) -> one + "|" + other);
        }
      }
    }
    if (methodsByClass.isEmpty()) {
      for (String testClass : published.select(!flags.contains("--others"))) {
        methodsByClass.put(testClass, Worker.ALL_METHODS);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    if (List.of(args).contains("--help")) {
      System.out.print(USAGE);
      return;
    }
    try {
      System.exit(new UpstreamTests(List.of(args)).run() ? 0 : 1);
    } catch (IllegalArgumentException | IOException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
  }

  private boolean run() throws IOException, IntrospectionException, InterruptedException {
    if (flags.contains("--list")) {
      methodsByClass.keySet().forEach(System.out::println);
      return true;
    }
    Preparation.run();
    for (var asked : methodsByClass.entrySet()) {
      enqueue(asked.getKey(), asked.getValue());
    }
    work();
    Folders.delete(Workspace.SCRATCH);
    return new Report(expected).print(methodsByClass);
  }

  private void enqueue(String testClass, String methods) throws IOException {
    Path results = Workspace.results(testClass);
    Path ticket = Workspace.WAITING.resolve(testClass);
    if (!flags.contains("--resume") && !flags.contains("--failed")) {
      if (methods.equals(Worker.ALL_METHODS)) {
        Files.deleteIfExists(results);
      }
      Files.writeString(ticket, methods);
    } else if (flags.contains("--resume") && !Files.exists(results)) {
      Files.writeString(ticket, methods);
    } else if (flags.contains("--failed")) {
      List<String> surprises = expected.surprises(testClass, Result.readAll(results));
      if (!surprises.isEmpty()) {
        Files.writeString(ticket, Worker.anyOf(surprises));
      }
    }
  }

  private void work() throws IOException, InterruptedException {
    long total = countWaiting();
    var workers = new ArrayList<ChildProcess>();
    while (workers.size() < Math.min(jobs, total)) {
      workers.add(Worker.start());
    }
    for (int second = 1; !workers.isEmpty(); second++) {
      Thread.sleep(1_000);
      for (ChildProcess ended : workers.stream().filter(worker -> !worker.isAlive()).toList()) {
        if (ended.awaitExit() != 0) {
          throw new IOException("A worker failed. Continue with --resume.\n" + ended.log());
        }
        workers.remove(ended);
      }
      if (second % 60 == 0) {
        System.out.printf("%d of %d classes begun%n", total - countWaiting(), total);
      }
    }
  }

  private static long countWaiting() throws IOException {
    try (var tickets = Files.list(Workspace.WAITING)) {
      return tickets.count();
    }
  }
}
