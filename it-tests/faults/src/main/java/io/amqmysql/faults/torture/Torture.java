package io.amqmysql.faults.torture;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.amqmysql.faults.history.Violation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The command line of ./torture. */
public final class Torture {
  private static final int EXAMPLES = 3;
  private static final String USAGE =
      """
      Usage: ./torture [--store mysql|stock] [--seeds N,N...] [--faults N] [--only FAULT,FAULT...]

      Runs a pair of brokers under load, injects faults, and checks what the clients saw.
        --store   this store (the default), or ActiveMQ's stock JDBC store
        --seeds   one run for each seed (default: one at random)
        --faults  how many in each run (default: 28)
        --only    some of %s

      Exits with 0 if nothing was violated, 1 if something was, and 2 if it could not run.
      """
          .formatted(List.of(Fault.values()));

  private Torture() {}

  public static void main(String[] arguments) {
    System.exit(exitCode(List.of(arguments)));
  }

  private static int exitCode(List<String> arguments) {
    if (arguments.contains("--help")) {
      System.out.print(USAGE);
      return 0;
    }
    try {
      int violations = 0;
      for (var run : parse(arguments)) {
        violations += execute(run);
      }
      return violations == 0 ? 0 : 1;
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + USAGE);
      return 2;
    } catch (Exception e) {
      LoggerFactory.getLogger(Torture.class).error("The harness failed", e);
      return 2;
    }
  }

  static List<Run> parse(List<String> arguments) {
    var options = new HashMap<String, String>();
    for (int i = 0; i < arguments.size(); i += 2) {
      String option = arguments.get(i);
      if (!Set.of("--store", "--seeds", "--faults", "--only").contains(option)) {
        throw new IllegalArgumentException("There is no option " + option);
      } else if (i + 1 == arguments.size()) {
        throw new IllegalArgumentException(option + " needs a value");
      }
      options.put(option, arguments.get(i + 1));
    }
    var store = named(StoreUnderTest.values(), options.getOrDefault("--store", "mysql"));
    int faults = number(options.getOrDefault("--faults", "28"));
    String only = options.get("--only");
    var kinds =
        only == null
            ? List.of(Fault.values())
            : split(only).map(name -> named(Fault.values(), name)).toList();
    return split(options.getOrDefault("--seeds", String.valueOf(new Random().nextInt(1_000_000))))
        .map(seed -> new Run(store, number(seed), faults, kinds))
        .toList();
  }

  private static int execute(Run run) throws Exception {
    System.out.printf("Store %s, seed %d%n", run.store(), run.seed());
    var result = run.execute(line -> System.out.println("  " + line));
    System.out.printf(
        "Seed %d: %d faults, %d confirmed operations, %d violations. History: %s%n",
        run.seed(),
        run.faults(),
        result.confirmations(),
        result.violations().size(),
        result.history());
    result.violations().stream()
        .collect(groupingBy(Violation::kind, TreeMap::new, toList()))
        .forEach(
            (kind, found) -> {
              System.out.printf("  %s: %d%n", kind.meaning(), found.size());
              found.stream().limit(EXAMPLES).forEach(v -> System.out.println("    " + v.detail()));
            });
    return result.violations().size();
  }

  private static Stream<String> split(String list) {
    return Arrays.stream(list.split(",", -1));
  }

  private static int number(String text) {
    if (!text.matches("\\d{1,9}")) {
      throw new IllegalArgumentException("Expected a number below a billion, not \"" + text + "\"");
    }
    return Integer.parseInt(text);
  }

  private static <T> T named(T[] choices, String name) {
    return Arrays.stream(choices)
        .filter(choice -> choice.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException("\"" + name + "\" is not in " + List.of(choices)));
  }
}
