package io.amqmysql.support;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.LoggerFactory;

/** Closes things when this JVM ends, latest first. Plain shutdown hooks run in no order. */
public final class AtExit {
  private static final Deque<AutoCloseable> OPEN = new ConcurrentLinkedDeque<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(AtExit::closeAll));
  }

  private AtExit() {}

  public static void close(AutoCloseable resource) {
    OPEN.push(resource);
  }

  private static void closeAll() {
    for (AutoCloseable resource : OPEN) {
      try {
        resource.close();
      } catch (Exception e) {
        LoggerFactory.getLogger(AtExit.class).warn("Could not clean up {}", resource, e);
      }
    }
  }
}
