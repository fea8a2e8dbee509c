package io.amqmysql.sending;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.DestinationInterceptor;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.virtual.CompositeDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualTopic;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.filter.DestinationFilter;
import org.apache.activemq.usage.SystemUsage;

/**
 * Tells beforehand whether a send would meet flow control. Waiting inside the send would stop the
 * other jobs, and could wait for ever on memory that the firing's own uncommitted copies hold.
 */
final class FlowControl {
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Carries the news of a full destination out through the broker's send. */
  @SuppressWarnings("serial")
  static final class WouldWait extends UncheckedIOException {
    WouldWait(FullException full) {
      super(full);
    }
  }

  private FlowControl() {}

  /**
   * An exchange whose send ends where it would wait, for what cannot be told beforehand: a target
   * behind a selector, or the temp store.
   */
  static ProducerBrokerExchange impatient(Broker broker, ActiveMQDestination address) {
    return new ProducerBrokerExchange() {
      @Override
      public void blockingOnFlowControl(boolean blocking) {
        if (blocking && !broker.getBrokerService().getSystemUsage().getStoreUsage().isFull()) {
          long retryNanos = System.nanoTime() + RETRY_NANOS;
          throw new WouldWait(
              new FullException(
                  address.getQualifiedName(), () -> System.nanoTime() - retryNanos > 0));
        }
      }
    };
  }

  static Optional<ActiveMQDestination> firstFull(Broker broker, ActiveMQDestination address) {
    for (ActiveMQDestination target : targets(broker, address)) {
      Set<Destination> known = broker.getDestinations(target);
      Optional<Destination> full = known.stream().filter(FlowControl::isFull).findFirst();
      if (full.isPresent()) {
        return full.map(Destination::getActiveMQDestination);
      } else if (known.isEmpty()
          && !target.isPattern()
          && wouldBeFull(broker.getBrokerService(), target)) {
        return Optional.of(target);
      }
    }
    return Optional.empty();
  }

  /** The send would make the destination, and wait in it. */
  private static boolean wouldBeFull(BrokerService service, ActiveMQDestination target) {
    PolicyEntry policy =
        service.getDestinationPolicy() == null
            ? null
            : service.getDestinationPolicy().getEntryFor(target);
    return policy != null && isAbove(service.getSystemUsage(), policy.getStoreUsageHighWaterMark());
  }

  /** A store that is full for all holds everyone up anyway. */
  private static boolean isAbove(SystemUsage usage, int highWaterMark) {
    return highWaterMark < 100 && usage.getStoreUsage().isFull(highWaterMark);
  }

  /** The destination itself, inside any interceptors. */
  static Destination unwrapped(Destination destination) {
    while (destination instanceof org.apache.activemq.broker.region.DestinationFilter filter) {
      destination = filter.getNext();
    }
    return destination;
  }

  private static boolean isFull(Destination wrapped) {
    Destination target = unwrapped(wrapped);
    return (target.isProducerFlowControl() && target.getMemoryUsage().isFull())
        || (target instanceof BaseDestination base
            && isAbove(base.getSystemUsage(), base.getStoreUsageHighWaterMark()));
  }

  /** Leaves out targets behind a selector, which the message may never reach. */
  private static List<ActiveMQDestination> targets(Broker broker, ActiveMQDestination address) {
    var targets =
        new ArrayList<>(
            address.isComposite() ? List.of(address.getCompositeDestinations()) : List.of(address));
    for (VirtualDestination virtual : virtualDestinations(broker)) {
      if (!DestinationFilter.parseFilter(virtual.getVirtualDestination()).matches(address)) {
        continue;
      }
      if (virtual instanceof VirtualTopic topic && !topic.isSelectorAware()) {
        String queues = topic.getPrefix() + address.getPhysicalName() + topic.getPostfix();
        if (!topic.isDropOnResourceLimit()) {
          targets.add(new ActiveMQQueue(queues));
        }
      } else if (virtual instanceof CompositeDestination composite) {
        for (Object forward : composite.getForwardTo()) {
          if (forward instanceof ActiveMQDestination target) {
            targets.add(target);
          }
        }
      }
    }
    return targets;
  }

  private static List<VirtualDestination> virtualDestinations(Broker broker) {
    var all = new ArrayList<VirtualDestination>();
    for (DestinationInterceptor each : broker.getBrokerService().getDestinationInterceptors()) {
      if (each instanceof VirtualDestinationInterceptor interceptor) {
        all.addAll(List.of(interceptor.getVirtualDestinations()));
      }
    }
    return all;
  }
}
