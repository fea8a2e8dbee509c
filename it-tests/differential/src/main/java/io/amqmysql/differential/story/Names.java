package io.amqmysql.differential.story;

import java.util.List;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/** The destinations of all stories. A name tells its kind. */
public final class Names {
  public static final List<String> QUEUES = List.of("q.a", "q.b");
  public static final List<String> TOPICS = List.of("t.a", "t.b");
  public static final String ANY_QUEUE = "q.*";
  public static final String ANY_TOPIC = "t.*";
  public static final String VIRTUAL_TOPIC = "VirtualTopic.v";
  public static final List<String> VIRTUAL_QUEUES =
      List.of("Consumer.A." + VIRTUAL_TOPIC, "Consumer.B." + VIRTUAL_TOPIC);
  public static final String COMPOSITE = "composite";
  public static final List<String> COMPOSITE_TARGETS = List.of("q.a", "q.b", "t.a");
  public static final String MIRROR_PREFIX = "mirror.";
  public static final String DEAD_PREFIX = "dead.";
  public static final String SHARED_DEAD = "ActiveMQ.DLQ";

  private Names() {}

  public static boolean isTopic(String name) {
    return name.startsWith("t.")
        || name.startsWith(MIRROR_PREFIX)
        || name.startsWith(VIRTUAL_TOPIC);
  }

  public static boolean isSubscription(String name) {
    return name.startsWith("s");
  }

  public static boolean isDead(String name) {
    return name.startsWith(DEAD_PREFIX) || name.equals(SHARED_DEAD);
  }

  public static ActiveMQDestination destination(String name) {
    return isTopic(name) ? new ActiveMQTopic(name) : new ActiveMQQueue(name);
  }
}
