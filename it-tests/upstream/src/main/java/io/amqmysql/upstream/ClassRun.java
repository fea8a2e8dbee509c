package io.amqmysql.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.amqmysql.upstream.Result.Outcome;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.net.NetworkInterface;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** The JVM of one test class. Its arguments: the class, a pattern of methods, the results file. */
public final class ClassRun extends RunListener {
  /** The name under which a failure outside any test is recorded. */
  static final String WHOLE_CLASS = "*";

  /** The exit code after a test that hung, when others may not have had their turn. */
  static final int CUT_SHORT = 3;

  private static final Duration TEST_LIMIT = Duration.ofMinutes(6);
  private static final Pattern OTHER_STORE_VARIANT =
      Pattern.compile("[\\[{].*(JDBC|\\bMEM\\b|MemoryPersistence|mKahaDB)");

  /** The stock JDBC store lacks its database here, and mKahaDB cannot be built of stand-ins. */
  private static final Pattern OTHER_STORE_FAILURE =
      Pattern.compile(
          "NotFoundException: org.apache.derby|cast to .*TransactionIdTransformerAware");

  /** The format's row and the marker, which are no sign of use. */
  private static final int ROWS_OF_A_NEW_STORE = 2;

  private final PrintStream results;
  private @Nullable Connection mysql;
  private String test = WHOLE_CLASS;
  private long deadlineNanos = System.nanoTime() + TEST_LIMIT.toNanos();
  private @Nullable Result verdict;
  private int stopsBefore;
  private long rowsBefore;

  private ClassRun(PrintStream results) {
    this.results = results;
  }

  public static void main(String[] args) throws IOException {
    requireOnlyLoopback();
    var run = new ClassRun(new PrintStream(args[2], UTF_8));
    var watchdog = new Thread(run::watch, "time limit");
    watchdog.setDaemon(true);
    watchdog.start();
    try {
      Runner runner = Request.aClass(Class.forName(args[0])).getRunner();
      only(Pattern.compile(args[1])).apply(runner);
      var junit = new JUnitCore();
      junit.addListener(run);
      junit.run(runner);
    } catch (NoTestsRemainException e) {
      System.out.println("No test is left to run.");
    } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
      run.testFailure(new Failure(Description.EMPTY, e));
    }
    Runtime.getRuntime().halt(0); // Tests leave brokers running, whose shutdown hooks can hang.
  }

  private static void requireOnlyLoopback() throws IOException {
    for (NetworkInterface link : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      if (link.isUp() && !link.isLoopback()) {
        throw new IOException(
            "These tests listen on every interface, and %s is up. Run them with ./upstream-tests."
                .formatted(link.getName()));
      }
    }
  }

  private static Filter only(Pattern methods) {
    return new Filter() {
      @Override
      public boolean shouldRun(Description description) {
        if (description.isSuite()) {
          return description.getChildren().stream().anyMatch(this::shouldRun);
        }
        String name = nameOf(description);
        return methods.matcher(Result.methodOf(name)).matches()
            && !OTHER_STORE_VARIANT.matcher(name).find();
      }

      @Override
      public String describe() {
        return methods.pattern();
      }
    };
  }

  private static String nameOf(Description description) {
    return Objects.requireNonNullElse(description.getMethodName(), WHOLE_CLASS);
  }

  @Override
  public synchronized void testStarted(Description description) throws SQLException {
    test = nameOf(description);
    System.out.println("=== " + test);
    verdict = null;
    deadlineNanos = System.nanoTime() + TEST_LIMIT.toNanos();
    stopsBefore = StandIn.starts.get() - StandIn.running.get();
    rowsBefore = rowsInserted();
  }

  @Override
  public synchronized void testFailure(Failure failure) {
    String trace = failure.getTrace();
    System.out.println("=== FAILED " + test + "\n" + trace);
    Outcome outcome =
        OTHER_STORE_FAILURE.matcher(trace).find() ? Outcome.OTHER_STORE : Outcome.FAILED;
    var failed = new Result(outcome, test, failure.getException().toString());
    if (test.equals(WHOLE_CLASS)) {
      results.println(failed.line());
    } else if (verdict == null) {
      verdict = failed;
    }
  }

  @Override
  public synchronized void testAssumptionFailure(Failure failure) {
    verdict = new Result(Outcome.SKIPPED, test, failure.getException().toString());
  }

  @Override
  public void testIgnored(Description description) {
    results.println(new Result(Outcome.SKIPPED, nameOf(description), "").line());
  }

  @Override
  public synchronized void testFinished(Description description) throws SQLException {
    if (verdict == null) {
      boolean counts = !isStandingIn() || (adapterRan() && rowsInserted() > rowsBefore);
      verdict = new Result(counts ? Outcome.PASSED : Outcome.UNTOUCHED, test, "");
    }
    results.println(verdict.line());
    test = WHOLE_CLASS;
  }

  private static boolean isStandingIn() {
    return System.getProperty(StandIn.URL_PROPERTY) != null;
  }

  private boolean adapterRan() {
    return StandIn.starts.get() > stopsBefore;
  }

  /** The server's own count. It serves one test at a time. */
  private long rowsInserted() throws SQLException {
    if (!isStandingIn()) {
      return 0;
    }
    if (mysql == null) {
      mysql = DriverManager.getConnection(System.getProperty(StandIn.URL_PROPERTY), "root", "");
    }
    try (var statement = mysql.createStatement();
        var row = statement.executeQuery("SHOW GLOBAL STATUS LIKE 'Innodb_rows_inserted'")) {
      row.next();
      return row.getLong(2) - (long) ROWS_OF_A_NEW_STORE * StandIn.stores.get();
    }
  }

  private synchronized void watch() {
    try {
      while (deadlineNanos - System.nanoTime() > 0) {
        wait(1_000);
      }
    } catch (InterruptedException e) {
      return; // The limit for the whole class still holds.
    }
    for (var thread : ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)) {
      System.out.print(thread);
    }
    var late = new AssertionError("No end after " + TEST_LIMIT.toMinutes() + " minutes");
    testFailure(new Failure(Description.EMPTY, late));
    if (verdict != null && !test.equals(WHOLE_CLASS)) {
      results.println(verdict.line());
    }
    Runtime.getRuntime().halt(test.equals(WHOLE_CLASS) ? 0 : CUT_SHORT);
  }
}
