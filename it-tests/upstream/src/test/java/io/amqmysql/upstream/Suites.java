package io.amqmysql.upstream;

import java.util.Collections;
import java.util.Set;
import junit.framework.Test;
import junit.framework.TestSuite;
import org.apache.activemq.CombinationTestSupport;

/** JUnit 3 has no way to ignore an inherited test, so a suite is filtered instead. */
public final class Suites {
  private Suites() {}

  public static Test without(Test suite, String... methods) {
    var excluded = Set.of(methods);
    var kept = new TestSuite();
    for (Test test : Collections.list(((TestSuite) suite).tests())) {
      if (!excluded.contains(((CombinationTestSupport) test).getName(true))) {
        kept.addTest(test);
      }
    }
    return kept;
  }
}
