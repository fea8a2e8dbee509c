package io.amqmysql.differential;

import static java.util.Objects.requireNonNull;

import io.amqmysql.differential.model.Finding;
import io.amqmysql.differential.model.Finding.Kind;
import io.amqmysql.differential.run.Result;
import io.amqmysql.differential.run.Side;
import io.amqmysql.differential.run.Theatre;
import io.amqmysql.differential.story.Names;
import io.amqmysql.differential.story.Story;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a story did on both stores, and what is wrong with that. */
public final class Verdict {
  private static final int FINDINGS_SHOWN = 4;

  final Story story;
  final Result ours;
  final Result kahaDb;

  /** What no known fault explains, the gravest first. */
  final List<Finding> faults;

  final List<Finding> kahaDbFaults;
  final Set<KnownFault> known = EnumSet.noneOf(KnownFault.class);

  private Verdict(Story story, Map<Side, Result> results) {
    this.story = story;
    ours = requireNonNull(results.get(Side.MYSQL));
    kahaDb = requireNonNull(results.get(Side.KAHADB));
    var found = new ArrayList<>(ours.findings());
    new TreeMap<>(ours.looks())
        .forEach(
            (history, look) -> {
              String there = kahaDb.looks().getOrDefault(history, look);
              if (!there.equals(look)) {
                String detail = "%s is {%s}, not {%s}".formatted(history, look, there);
                found.add(new Finding(Kind.ALTERED, 0, "", detail, Set.of()));
              }
            });
    faults = unexplained(found, Side.MYSQL);
    kahaDbFaults = unexplained(kahaDb.findings(), Side.KAHADB);
  }

  public static Verdict on(Story story, Theatre theatre) throws Exception {
    return new Verdict(story, theatre.play(story, Side.KAHADB, Side.MYSQL));
  }

  private List<Finding> unexplained(List<Finding> findings, Side side) {
    var left = new ArrayList<Finding>();
    for (Finding finding : findings) {
      KnownFault.explaining(finding, story, side)
          .ifPresentOrElse(known::add, () -> left.add(finding));
    }
    left.sort(Comparator.comparing(Finding::kind));
    return left;
  }

  private static boolean shows(Result result, Finding finding) {
    return result.findings().stream()
        .anyMatch(
            other -> other.kind() == finding.kind() && other.reader().equals(finding.reader()));
  }

  public boolean passed() {
    return faults.isEmpty();
  }

  /** Whether readers got other messages than on KahaDB, or in another order. */
  boolean differs() {
    return !ours.deliveries().equals(kahaDb.deliveries());
  }

  List<Finding> faultsOf(Side side) {
    return side == Side.MYSQL ? faults : kahaDbFaults;
  }

  /** Words that failures with the same cause tend to share. */
  String symptom(Side side) {
    Finding first = faultsOf(side).get(0);
    String where =
        first.kind() == Kind.FAILED
            ? ": " + first.detail().replaceAll("ID:\\S+|XID:\\S+|[0-9a-f-]{8,}|\\d+", "…")
            : first.reader().isEmpty()
                ? ""
                : Names.isSubscription(first.reader()) ? ", at a subscription" : ", at a queue";
    boolean refused =
        story.steps().stream().limit(first.step()).anyMatch(step -> step.has("refuse"));
    String symptom = first.kind().meaning() + where;
    return symptom.substring(0, Math.min(symptom.length(), 160))
        + (side == Side.KAHADB
            ? ""
            : shows(kahaDb, first) ? ", as on KahaDB" : refused ? ", after a refusal" : "");
  }

  /** The story, with the findings as comments, so that it can be run again as it is. */
  @Override
  public String toString() {
    return story + comments("MySQL", faults) + comments("KahaDB", kahaDbFaults);
  }

  private static String comments(String store, List<Finding> findings) {
    int more = findings.size() - FINDINGS_SHOWN;
    return findings.stream()
            .limit(FINDINGS_SHOWN)
            .map(finding -> "# %s, %s\n".formatted(store, finding.toString().replace('\n', ' ')))
            .collect(Collectors.joining())
        + (more > 0 ? "# %s: %d more\n".formatted(store, more) : "");
  }
}
