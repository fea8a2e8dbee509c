package io.amqmysql.differential;

import io.amqmysql.differential.story.Step;
import io.amqmysql.differential.story.Story;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Cuts steps, settings and amounts from a story for as long as it still fails. */
final class Shrinker {
  private static final Set<String> AMOUNTS = Set.of("count", "take");

  /** Runs a story. */
  interface Test {
    boolean stillFails(Story story) throws Exception;
  }

  private final Test test;
  private List<Step> lines;

  private Shrinker(Story story, Test test) {
    this.test = test;
    lines = story.lines();
  }

  static Story shrink(Story story, Test test) throws Exception {
    var shrinker = new Shrinker(story, test);
    for (int length = Math.max(1, story.steps().size() / 2); length > 0; length /= 2) {
      shrinker.cutSteps(length);
    }
    shrinker.cutSettings();
    shrinker.cutSteps(1);
    return Story.of(shrinker.lines);
  }

  private void cutSteps(int length) throws Exception {
    for (int end = lines.size(); end > 1; end -= length) {
      var fewer = new ArrayList<>(lines);
      fewer.subList(Math.max(1, end - length), end).clear();
      adopt(fewer);
    }
  }

  private void cutSettings() throws Exception {
    for (int i = 0; i < lines.size(); i++) {
      for (String name : lines.get(i).settings().keySet()) {
        boolean smaller = !change(i, name, "") && AMOUNTS.contains(name);
        while (smaller && lines.get(i).number(name, 0) > 3) {
          smaller = change(i, name, lines.get(i).number(name, 0) / 2);
        }
      }
    }
  }

  private boolean change(int line, String name, Object value) throws Exception {
    var changed = new ArrayList<>(lines);
    changed.set(line, lines.get(line).with(name, value));
    return adopt(changed);
  }

  private boolean adopt(List<Step> candidate) throws Exception {
    Story story;
    try {
      story = Story.of(candidate);
    } catch (IllegalArgumentException lacksARequiredSetting) {
      return false;
    }
    boolean fails = test.stillFails(story);
    if (fails) {
      lines = candidate;
    }
    return fails;
  }
}
