package io.amqmysql.bench.scale;

import io.amqmysql.bench.load.Markdown;
import java.util.function.BiPredicate;

/** What a figure's two values must satisfy. */
record Bound(String text, BiPredicate<Double, Double> test) {
  static final Bound NONE = new Bound("", (small, large) -> true);

  /** Rates on one machine differ by about a fifth from run to run. */
  static final Bound NO_GROWTH = ratioAtMost(1.2);

  static Bound ratioAtMost(double limit) {
    return new Bound("ratio ≤ " + limit, (small, large) -> large <= limit * small);
  }

  static Bound ratioAtLeast(double limit) {
    return new Bound("ratio ≥ " + limit, (small, large) -> large >= limit * small);
  }

  static Bound withinAFifth() {
    return new Bound(
        "within 20%", (small, large) -> Math.min(small, large) >= 0.8 * Math.max(small, large));
  }

  static Bound bothAtMost(double limit) {
    return new Bound(
        "both ≤ " + Markdown.number(limit), (small, large) -> Math.max(small, large) <= limit);
  }

  static Bound bothAtLeast(double limit) {
    return new Bound(
        "both ≥ " + Markdown.number(limit), (small, large) -> Math.min(small, large) >= limit);
  }

  static Bound largerAtMost(double limit) {
    return new Bound("second ≤ " + Markdown.number(limit), (small, large) -> large <= limit);
  }

  String verdict(double small, double large) {
    if (text.isEmpty()) {
      return "";
    }
    return text
        + ": "
        + (Double.isNaN(large) ? "not measured" : Markdown.verdict(test.test(small, large)));
  }
}
