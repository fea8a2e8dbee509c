package io.amqmysql.upstream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** What became of one test, whose name includes its parameters. One line of a results file. */
record Result(Outcome outcome, String test, String detail) {
  private static final Pattern PARAMETERS = Pattern.compile("[\\[ {(].*", Pattern.DOTALL);
  private static final int MAX_DETAIL_CHARS = 300;

  enum Outcome {
    /** Passed while the adapter ran and MySQL got rows. */
    PASSED,
    /** Passed, but stored nothing. */
    UNTOUCHED,
    /** Failed since it sets up the stock JDBC store or mKahaDB. */
    OTHER_STORE,
    /** Ignored by its authors, or its assumption does not hold. */
    SKIPPED,
    FAILED
  }

  Result {
    test = oneLine(test);
    detail = oneLine(detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS)));
  }

  private static String oneLine(String text) {
    return text.replaceAll("[\\s\\p{Cntrl}]+", " ");
  }

  static String methodOf(String test) {
    return PARAMETERS.matcher(test).replaceFirst("");
  }

  String method() {
    return methodOf(test);
  }

  boolean failed() {
    return outcome == Outcome.FAILED;
  }

  String line() {
    return outcome + "\t" + test + "\t" + detail;
  }

  /** A file that is not there holds no results. */
  static List<Result> readAll(Path file) throws IOException {
    return !Files.exists(file)
        ? List.of()
        : Files.readAllLines(file).stream()
            .map(line -> line.split("\t", -1))
            .map(fields -> new Result(Outcome.valueOf(fields[0]), fields[1], fields[2]))
            .toList();
  }
}
