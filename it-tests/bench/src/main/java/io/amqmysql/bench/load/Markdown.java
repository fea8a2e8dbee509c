package io.amqmysql.bench.load;

import java.util.Collections;
import java.util.List;

/** Prints the lines of a Markdown table. */
public final class Markdown {
  private Markdown() {}

  public static void table(String title, List<String> columns) {
    System.out.println("\n### " + title + "\n");
    row(columns);
    System.out.println("|---|" + String.join("", Collections.nCopies(columns.size() - 1, "--:|")));
  }

  public static void row(List<String> cells) {
    System.out.println("| " + String.join(" | ", cells) + " |");
  }

  public static String verdict(boolean holds) {
    return holds ? "holds" : "**missed**";
  }

  /** Whole numbers from 100 up, and two decimals for small ones. */
  public static String number(double value) {
    if (!Double.isFinite(value)) {
      return "–";
    }
    return value >= 100
        ? "%,.0f".formatted(value)
        : value >= 10 ? "%.1f".formatted(value) : "%.2f".formatted(value);
  }
}
