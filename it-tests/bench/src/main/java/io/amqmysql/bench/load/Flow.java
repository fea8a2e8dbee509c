package io.amqmysql.bench.load;

import io.amqmysql.bench.rig.Rig;
import java.time.Duration;
import org.apache.activemq.command.ActiveMQQueue;

/** Sustained traffic. Producers are held to a bounded lead, or they would only build a backlog. */
public final class Flow {
  private static final int QUEUE_LEAD = 5_000;
  private static final int TOPIC_LEAD = 1_000;

  private Flow() {}

  public static Meter throughQueue(Traffic traffic) throws Exception {
    traffic.consume(4);
    traffic.produceAhead(16, QUEUE_LEAD);
    return traffic.deliveries();
  }

  public static Meter throughTopic(Traffic traffic) throws Exception {
    traffic.subscribe(10);
    traffic.produceAhead(8, TOPIC_LEAD);
    return traffic.deliveries();
  }

  /** Gets the code that all workloads share compiled, in the broker and in the clients. */
  public static void warmUp(Rig rig, Duration window) throws Exception {
    rig.reset();
    try (var traffic = new Traffic(rig, new ActiveMQQueue("warm-up"))) {
      throughQueue(traffic).sample(window.multipliedBy(6));
      traffic.stop();
      traffic.produce(2, 10);
      traffic.sends().sample(window.multipliedBy(2));
      traffic.stop();
    }
  }
}
