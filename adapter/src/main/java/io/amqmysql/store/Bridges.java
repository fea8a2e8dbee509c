package io.amqmysql.store;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.filter.DestinationFilter;

/** What other brokers are taking from this one. Asking a queue for its consumers takes its lock. */
final class Bridges {
  private final Map<ConsumerId, DestinationFilter> demands = new ConcurrentHashMap<>();

  void subscribe(ConsumerInfo info) {
    if (info.isNetworkSubscription() && info.getDestination().isQueue()) {
      demands.put(info.getConsumerId(), DestinationFilter.parseFilter(info.getDestination()));
    }
  }

  void unsubscribe(ConsumerInfo info) {
    demands.remove(info.getConsumerId());
  }

  /** Whether a message can be the return of its twin, which a bridge has taken and will ack. */
  boolean mayHaveReturned(ActiveMQDestination destination, int hops, int twinsHops) {
    return hops >= twinsHops + 2
        && demands.values().stream().anyMatch(demand -> demand.matches(destination));
  }
}
