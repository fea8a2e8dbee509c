package io.amqmysql.upstream;

import io.amqmysql.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The failures that are known, each with its kind and reason. */
final class Expected {
  static final Path FILE = Project.file("it-tests/upstream/expected-failures.txt");

  private final Map<String, String> kindsByTest = new HashMap<>();

  /** A line is {@code [kind]}, or a class with an optional {@code #method}, then the reason. */
  Expected(List<String> lines) {
    String kind = "";
    for (String line : lines) {
      if (line.startsWith("[")) {
        kind = line.substring(1, line.indexOf(']'));
      } else if (!line.isBlank() && !line.startsWith("#")) {
        String[] testAndReason = line.strip().split("\\s+", 2);
        if (kind.isEmpty() || testAndReason.length < 2) {
          throw new IllegalArgumentException(
              "In " + FILE + ", this needs a [kind] above it and a reason after it: " + line);
        }
        kindsByTest.put(testAndReason[0], kind);
      }
    }
  }

  static Expected read() throws IOException {
    return new Expected(Files.readAllLines(FILE));
  }

  Optional<String> kindOf(String testClass, String method) {
    return Optional.ofNullable(
        kindsByTest.getOrDefault(testClass + "#" + method, kindsByTest.get(testClass)));
  }

  /** The methods that failed and are not listed. */
  List<String> surprises(String testClass, List<Result> results) {
    return results.stream()
        .filter(Result::failed)
        .map(Result::method)
        .distinct()
        .filter(method -> kindOf(testClass, method).isEmpty())
        .toList();
  }
}
