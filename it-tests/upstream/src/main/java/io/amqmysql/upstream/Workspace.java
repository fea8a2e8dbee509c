package io.amqmysql.upstream;

import io.amqmysql.support.Project;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The files of a run, which a later run can resume from. */
final class Workspace {
  static final String PACKAGE = "org.apache.activemq.";
  static final Path ROOT = Project.file("target/upstream-tests");

  static final Path RESULTS = ROOT.resolve("results");
  static final Path LOGS = ROOT.resolve("logs");

  /** What each run makes anew. */
  static final Path SCRATCH = ROOT.resolve("scratch");

  /** A file for each class that is still to run. A worker takes one by deleting it. */
  static final Path WAITING = SCRATCH.resolve("waiting");

  static final Path STAND_IN = SCRATCH.resolve("stand-in.jar");
  static final Path RUNNER = SCRATCH.resolve("runner.jar");

  /** Some tests write beside their own jar, so they run from a copy, laid out as in a build. */
  static final Path TEST_JARS = SCRATCH.resolve("module/target");

  static final Path RESOURCES = SCRATCH.resolve("module/src/test/resources");
  static final Path SHARED_CLASSES = SCRATCH.resolve("classes.jsa");
  static final Path HOSTS = SCRATCH.resolve("hosts");

  private Workspace() {}

  static Path results(String testClass) {
    return RESULTS.resolve(testClass + ".mysql");
  }

  static Path kahaDbResults(String testClass) {
    return RESULTS.resolve(testClass + ".kahadb");
  }

  static List<Path> jars() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.endsWith(".jar"))
        .map(Path::of)
        .toList();
  }

  static List<Path> testJars() {
    return jars().stream().filter(jar -> jar.toString().endsWith("-tests.jar")).toList();
  }
}
