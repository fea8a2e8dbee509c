package io.amqmysql.differential;

import static java.util.Objects.requireNonNull;

import io.amqmysql.differential.model.Finding;
import io.amqmysql.differential.run.Side;
import io.amqmysql.differential.run.Theatre;
import io.amqmysql.differential.story.Story;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Judges many stories, saves and shrinks those that fail, and sums up. */
final class Campaign {
  /** A story that failed, without its logs. */
  record Failure(String name, Story story, Finding.Kind kind) {}

  private final Theatre theatre;
  private final int jobs;
  private final Path folder;
  private final PrintStream out;
  private final Map<String, List<Failure>> failures = new TreeMap<>();
  private final Map<String, List<Failure>> kahaDbFailures = new TreeMap<>();
  private final Map<KnownFault, Integer> known = new EnumMap<>(KnownFault.class);
  private final Map<String, Integer> features = new TreeMap<>();
  private int stories;
  private int different;
  private long steps;
  private long deliveries;

  Campaign(Theatre theatre, int jobs, Path folder, PrintStream out) {
    this.theatre = theatre;
    this.jobs = jobs;
    this.folder = folder;
    this.out = out;
  }

  /** Begins no story after the limit. */
  void judge(List<Map.Entry<String, Story>> named, Duration limit) throws Exception {
    Instant start = Instant.now();
    var work = new ArrayList<Callable<Boolean>>();
    for (var entry : named) {
      work.add(
          () -> {
            if (Instant.now().isBefore(start.plus(limit))) {
              count(entry.getKey(), Verdict.on(entry.getValue(), theatre));
            }
            return true;
          });
    }
    runAll(work);
    out.printf(
        "%d stories (%d on ActiveMQ 5) with %d steps and %d deliveries, in %d s.%n",
        stories,
        features.getOrDefault("broker version=5", 0),
        steps,
        deliveries,
        Duration.between(start, Instant.now()).toSeconds());
  }

  private void runAll(List<Callable<Boolean>> work) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(jobs);
    try {
      for (Future<Boolean> done : work.stream().map(pool::submit).toList()) {
        done.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }

  private synchronized void count(String name, Verdict verdict) throws IOException {
    stories++;
    steps += verdict.story.steps().size();
    deliveries += verdict.ours.deliveries().size();
    different += verdict.passed() && verdict.differs() ? 1 : 0;
    verdict.story.features().forEach(feature -> features.merge(feature, 1, Integer::sum));
    verdict.known.forEach(fault -> known.merge(fault, 1, Integer::sum));
    Side side = verdict.passed() ? Side.KAHADB : Side.MYSQL;
    if (!verdict.faultsOf(side).isEmpty()) {
      (verdict.passed() ? kahaDbFailures : failures)
          .computeIfAbsent(verdict.symptom(side), any -> new ArrayList<>())
          .add(new Failure(name, verdict.story, verdict.faultsOf(side).get(0).kind()));
      save(name, verdict);
    }
    if (!verdict.passed()) {
      out.println(name + ": " + verdict.faults.get(0));
    }
    if (stories % 100 == 0) {
      out.printf("%d stories, %d failed%n", stories, failed().size());
    }
  }

  private void save(String name, Verdict verdict) throws IOException {
    Path own = Files.createDirectories(folder.resolve(name));
    Files.writeString(own.resolve("story.txt"), verdict.toString());
    Files.writeString(Side.MYSQL.log(own), verdict.ours.log());
    Files.writeString(Side.KAHADB.log(own), verdict.kahaDb.log());
  }

  List<Failure> failed() {
    return failures.values().stream().flatMap(List::stream).toList();
  }

  Map<String, Integer> features() {
    return features;
  }

  void sumUp() throws IOException {
    var lines = new ArrayList<String>();
    features.forEach((feature, count) -> lines.add("%6d %s".formatted(count, feature)));
    Files.write(Files.createDirectories(folder).resolve("features.txt"), lines);
    out.printf(
        "%d passed, of which %d differ from KahaDB as the model allows.%n",
        stories - failed().size(), different);
    known.forEach((fault, count) -> out.printf("%5d met %s: %s%n", count, fault, fault.reason()));
    list("On KahaDB alone, and not listed:", kahaDbFailures);
    list("FAILED:", failures);
    out.println("Stories, logs and how often each feature was drawn: " + folder);
  }

  private void list(String heading, Map<String, List<Failure>> groups) {
    if (!groups.isEmpty()) {
      out.println(heading);
    }
    groups.forEach(
        (symptom, group) ->
            out.printf(
                "%5d %s: %s%n",
                group.size(),
                symptom,
                String.join(",", group.stream().limit(12).map(Failure::name).toList())));
  }

  /** Shrinks the shortest failures of each symptom. */
  void shrink(int perSymptom, Side side) throws Exception {
    var work = new ArrayList<Callable<Boolean>>();
    for (List<Failure> group : (side == Side.MYSQL ? failures : kahaDbFailures).values()) {
      group.stream()
          .sorted(Comparator.comparing(failure -> failure.story().steps().size()))
          .limit(perSymptom)
          .forEach(failure -> work.add(() -> shrink(failure, side)));
    }
    runAll(work);
  }

  private boolean shrink(Failure failure, Side side) throws Exception {
    Story story = Shrinker.shrink(failure.story(), shorter -> fails(shorter, failure, side));
    Verdict verdict = Verdict.on(story, theatre);
    save(failure.name() + "/shrunk", verdict);
    out.printf(
        "%n# %s, shrunk%s%n%s",
        failure.name(), verdict.faultsOf(side).isEmpty() ? ", fails only at times" : "", verdict);
    return true;
  }

  /** Runs one store, unless only a comparison can tell. */
  private boolean fails(Story story, Failure failure, Side side) throws Exception {
    List<Finding> findings =
        failure.kind() == Finding.Kind.ALTERED
            ? Verdict.on(story, theatre).faults
            : requireNonNull(theatre.play(story, side).get(side)).findings();
    return findings.stream()
        .filter(finding -> finding.kind() == failure.kind())
        .anyMatch(finding -> KnownFault.explaining(finding, story, side).isEmpty());
  }
}
