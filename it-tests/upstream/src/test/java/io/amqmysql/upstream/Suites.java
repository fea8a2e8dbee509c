package io.amqmysql.upstream;

import java.util.Collections;
import junit.framework.Test;
import junit.framework.TestSuite;
import org.apache.activemq.CombinationTestSupport;

/** JUnit 3 has no way to ignore an inherited test, so a suite is filtered instead. */
public final class Suites {
  private Suites() {}

  public static Test only(Test suite, String method) {
    var kept = new TestSuite();
    for (Test test : Collections.list(((TestSuite) suite).tests())) {
      if (((CombinationTestSupport) test).getName(true).equals(method)) {
        kept.addTest(test);
      }
    }
    return kept;
  }
}
