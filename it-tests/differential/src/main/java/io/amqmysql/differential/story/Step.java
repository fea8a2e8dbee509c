package io.amqmysql.differential.story;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** One line of a story: a verb and its settings, as in {@code send to=q.a count=3}. */
public record Step(String verb, Map<String, String> settings) {
  public Step {
    settings = Collections.unmodifiableMap(new LinkedHashMap<>(settings));
  }

  public static Step of(String verb) {
    return new Step(verb, Map.of());
  }

  static Step parse(String line) {
    String[] words = line.strip().split("\\s+", -1);
    Step step = of(words[0]);
    for (int i = 1; i < words.length; i++) {
      String[] pair = words[i].split("=", 2);
      if (pair.length < 2) {
        throw new IllegalArgumentException("Expected name=value, not \"" + words[i] + "\"");
      }
      step = step.with(pair[0], pair[1]);
    }
    return step;
  }

  /** An empty value stands for the default, and is left out. */
  public Step with(String name, Object value) {
    var changed = new LinkedHashMap<>(settings);
    changed.put(name, value.toString());
    changed.values().remove("");
    return new Step(verb, changed);
  }

  public boolean has(String name) {
    return settings.containsKey(name);
  }

  public boolean is(String name, String value) {
    return text(name).equals(value);
  }

  /** Empty if it is not set. */
  public String text(String name) {
    return settings.getOrDefault(name, "");
  }

  public int number(String name, int otherwise) {
    return has(name) ? Integer.parseInt(text(name)) : otherwise;
  }

  @Override
  public String toString() {
    return verb + settings.entrySet().stream().map(setting -> " " + setting).collect(joining());
  }
}
