package io.amqmysql.differential;

import io.amqmysql.differential.story.Step;
import io.amqmysql.differential.story.Story;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The steps of a story up to a finding. */
record Past(List<Step> steps) {
  private static final Set<String> RESTARTS =
      Set.of("restart", "takeover", "crash", "export", "import");

  /** With that step, counted from 1. */
  static Past upTo(int step, Story story) {
    return new Past(story.steps().stream().limit(step).toList());
  }

  boolean any(Predicate<Step> test) {
    return steps.stream().anyMatch(test);
  }

  /** Whether the broker restarted while such a branch was prepared. */
  boolean recovered(Predicate<Step> branch) {
    return duringBranch(
        branch.and(xa -> !xa.has("end")),
        step ->
            RESTARTS.contains(step.verb())
                || step.is("lose", "restart")
                || step.verb().equals("remove")); // Of a topic, which takes a restart.
  }

  /** Whether such an event came while such a branch had no outcome. */
  boolean duringBranch(Predicate<Step> branch, Predicate<Step> event) {
    var open = new HashSet<String>();
    for (Step step : steps) {
      if (step.verb().equals("xa") && branch.test(step) && step.text("end").matches("|open")) {
        open.add(step.text("name"));
      } else if (step.verb().equals("resolve")) {
        open.remove(step.text("name"));
      }
      if (!open.isEmpty() && event.test(step)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the step unsubscribes, as the broker also does to change a subscription. */
  boolean ends(Step step, String subscription) {
    return step.is("name", subscription)
        && steps.subList(0, steps.lastIndexOf(step)).stream()
            .anyMatch(
                other ->
                    other.is("name", subscription)
                        && Stream.of("to", "selector", "noLocal")
                            .anyMatch(key -> !other.is(key, step.text(key))));
  }

  /** The steps that name a subscription after the one that first made it. */
  List<Step> returnsTo(String subscription) {
    return steps.stream()
        .filter(step -> step.is("name", subscription) || step.is("from", subscription))
        .dropWhile(step -> !step.verb().equals("subscribe"))
        .skip(1)
        .toList();
  }
}
