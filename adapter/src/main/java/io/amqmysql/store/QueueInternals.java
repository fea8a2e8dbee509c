package io.amqmysql.store;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.broker.region.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The two parts of a send that a queue offers no public way into. */
final class QueueInternals {
  private static final Logger LOG = LoggerFactory.getLogger(QueueInternals.class);

  private QueueInternals() {}

  /** Moves the messages that the queue was told of into its cursor. */
  static void takeUpAnnounced(Queue queue) {
    try {
      Method takeUp = Queue.class.getDeclaredMethod("doPendingCursorAdditions");
      takeUp.setAccessible(true);
      takeUp.invoke(queue);
    } catch (ReflectiveOperationException e) {
      LOG.warn("Messages for {} may wait until the next one is sent", queue.getName(), e);
    }
  }

  /** A queue counts a send as over when it takes the message up, so it must have seen it begin. */
  static void beginSend(Queue queue) {
    try {
      Field pendingSends = Queue.class.getDeclaredField("pendingSends");
      pendingSends.setAccessible(true);
      ((AtomicInteger) pendingSends.get(queue)).incrementAndGet();
    } catch (ReflectiveOperationException e) {
      LOG.warn("{} miscounts its sends in progress until the next start", queue.getName(), e);
    }
  }
}
