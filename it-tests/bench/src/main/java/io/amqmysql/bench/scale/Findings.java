package io.amqmysql.bench.scale;

import static io.amqmysql.bench.load.Markdown.number;

import io.amqmysql.bench.load.Markdown;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One scenario's figures. Each is added twice: for the smaller size, then for the larger. */
final class Findings {
  private final Map<String, Figure> figures = new LinkedHashMap<>();

  private record Figure(Bound bound, List<Double> values) {}

  void add(String label, double value) {
    add(label, value, Bound.NONE);
  }

  void add(String label, double value, Bound bound) {
    figures.computeIfAbsent(label, l -> new Figure(bound, new ArrayList<>())).values().add(value);
    System.err.println(label + ": " + number(value));
  }

  void print(Scenario scenario, double factor) {
    int[] sizes = scenario.sizes(factor);
    Markdown.table(
        scenario.name().toLowerCase(Locale.ROOT),
        List.of(
            "figure",
            "%,d %s".formatted(sizes[0], scenario.unit()),
            "%,d %s".formatted(sizes[1], scenario.unit()),
            "ratio",
            "bound"));
    figures.forEach(
        (label, figure) -> {
          double small = figure.values().get(0);
          double large = figure.values().size() > 1 ? figure.values().get(1) : Double.NaN;
          var verdict = figure.bound().verdict(small, large);
          Markdown.row(
              List.of(label, number(small), number(large), number(large / small), verdict));
        });
  }
}
