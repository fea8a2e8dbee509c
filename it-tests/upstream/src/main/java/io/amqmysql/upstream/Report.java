package io.amqmysql.upstream;

import io.amqmysql.upstream.Result.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Judges the stored results against the expected failures. */
final class Report {
  private final Expected expected;
  private final Map<String, Integer> counts = new TreeMap<>();
  private int classesOnTheStore;
  private int passed;
  private int failed;

  Report(Expected expected) {
    this.expected = expected;
  }

  /** Prints each surprise, and returns whether there was none. */
  boolean print(Map<String, String> methodsByClass) throws IOException {
    for (var asked : methodsByClass.entrySet()) {
      add(asked.getKey(), asked.getValue());
    }
    System.out.printf(
        "%n%d classes, %d of them on the store. Tests that are not counted below:%n",
        methodsByClass.size(), classesOnTheStore);
    counts.forEach((what, count) -> System.out.printf("%6d %s%n", count, what));
    System.out.printf("Logs are in %s%n%d passed, %d failed%n", Workspace.LOGS, passed, failed);
    return failed == 0;
  }

  private void add(String testClass, String methods) throws IOException {
    List<Result> results =
        Result.readAll(Workspace.results(testClass)).stream()
            .filter(r -> r.method().matches(methods) || r.test().equals(ClassRun.WHOLE_CLASS))
            .toList();
    if (!Files.exists(Workspace.results(testClass))
        || (results.isEmpty() && !methods.equals(Worker.ALL_METHODS))) {
      failed++;
      System.out.println("NOT RUN " + testClass);
    }
    if (results.stream().anyMatch(result -> result.outcome() == Outcome.PASSED)) {
      classesOnTheStore++;
    }
    for (Result result : results) {
      switch (result.outcome()) {
        case PASSED -> passed++;
        case UNTOUCHED -> count("passed, but stored nothing");
        case OTHER_STORE -> count("set up the stock JDBC store or mKahaDB");
        case SKIPPED -> count("skipped by ActiveMQ");
        case FAILED -> addFailure(testClass, result);
      }
    }
  }

  private void addFailure(String testClass, Result result) throws IOException {
    var kind = expected.kindOf(testClass, result.method());
    if (kind.isPresent()) {
      count("failed as expected: " + kind.get());
      return;
    }
    failed++;
    String onKahaDb =
        Result.readAll(Workspace.kahaDbResults(testClass)).stream()
            .filter(other -> other.failed() && other.method().equals(result.method()))
            .map(other -> "fails on KahaDB too: " + other.detail())
            .findFirst()
            .orElse("did not fail on KahaDB");
    System.out.printf(
        "FAILED %s#%s%n    %s%n    %s%n", testClass, result.test(), result.detail(), onKahaDb);
  }

  private void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }
}
