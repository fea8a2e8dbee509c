package io.amqmysql.store;

import io.amqmysql.order.Work;
import io.amqmysql.workarounds.OneReply;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;

/**
 * The context of an awaited send that the broker may copy to one destination after another. The
 * copies for queues share a commit, and the send is confirmed only once all are stored.
 */
final class Fanout extends OneReply {
  private record Copy(QueueStore store, Intake.Submitted submitted) {}

  /** With {@code concurrentSend}, several threads make them. */
  private final Queue<Copy> copies = new ConcurrentLinkedQueue<>();

  private volatile boolean finishing;

  private Fanout(ConnectionContext client) {
    super(client);
  }

  /** A virtual or mirrored destination is a wrapper, and one that is yet to be made may be too. */
  static boolean suits(Broker broker, Message message) {
    ActiveMQDestination address = message.getDestination();
    return message.isPersistent()
        && message.isResponseRequired()
        && !message.isInTransaction()
        && (address.isComposite()
            || !(address.isTemporary()
                || broker.getDestinationMap(address).get(address) instanceof BaseDestination));
  }

  static void during(ProducerBrokerExchange exchange, Work<Exception> send) throws Exception {
    ConnectionContext client = exchange.getConnectionContext();
    var fanout = new Fanout(client);
    exchange.setConnectionContext(fanout);
    try {
      send.run();
    } finally {
      exchange.setConnectionContext(client);
      fanout.awaitCopies();
    }
    fanout.returned();
  }

  /** Returns whether the wait for this copy is left until the others are made. */
  boolean takes(QueueStore store, Intake.Submitted submitted) {
    if (finishing) {
      return false;
    }
    copies.add(new Copy(store, submitted));
    submitted.ticket().whenDone(() -> takeUpEarly(store));
    return true;
  }

  /** The sender may yet wait for room elsewhere, and that must not hide a stored copy. */
  private void takeUpEarly(QueueStore store) {
    if (!finishing) {
      store.takeUpSoon();
    }
  }

  private void awaitCopies() throws IOException {
    finishing = true;
    IOException refusal = null;
    for (Copy copy : copies) {
      try {
        copy.store.sequencer.await(copy.submitted.ticket());
      } catch (IOException e) {
        refusal = refusal == null ? e : refusal;
      }
      copy.store.nudgeBroker();
    }
    copies.clear();
    if (refusal != null) {
      throw refusal;
    }
  }
}
