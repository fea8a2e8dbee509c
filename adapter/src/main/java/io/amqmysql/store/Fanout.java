package io.amqmysql.store;

import io.amqmysql.order.Work;
import io.amqmysql.workarounds.WatchedLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.broker.region.virtual.MappedQueueFilter;
import org.apache.activemq.command.Message;
import org.jspecify.annotations.Nullable;

/**
 * A client's send, which a virtual topic may copy to one queue after another. The copies share a
 * commit. It comes before the message goes anywhere else, since a topic that puts a send off
 * confirms it later without a word to the store.
 */
final class Fanout {
  private static final ThreadLocal<@Nullable Fanout> CURRENT = new ThreadLocal<>();

  private record Copy(QueueStore store, Intake.Submitted submitted) {}

  private final ConnectionContext context;
  private final Message original;
  private final List<Copy> copies = new ArrayList<>();
  private @Nullable IOException refusal;

  /** The queue whose turn it is. */
  private volatile @Nullable Queue target;

  private Fanout(ConnectionContext context, Message original) {
    this.context = context;
    this.original = original;
  }

  static void during(ConnectionContext context, Message original, Work<Exception> send)
      throws Exception {
    Fanout outer = CURRENT.get();
    var fanout = new Fanout(context, original);
    CURRENT.set(fanout);
    try {
      send.run();
    } finally {
      CURRENT.set(outer);
      fanout.turnTo(null);
    }
    if (fanout.refusal != null) {
      throw fanout.refusal;
    }
  }

  /** For what the broker looks up, which during a send are a virtual topic's queues. */
  static Set<Destination> watched(Set<Destination> destinations) {
    Fanout fanout = CURRENT.get();
    return fanout == null ? destinations : new WatchedLoop<>(destinations, fanout::turnTo);
  }

  /** Any other interceptor, such as a mirror, may send on to a topic. */
  private void turnTo(@Nullable Destination next) {
    Destination inner = next instanceof MappedQueueFilter filter ? filter.getNext() : next;
    target = inner instanceof Queue queue ? queue : null;
    while (target == null && !copies.isEmpty()) {
      Copy copy = copies.remove(0);
      try {
        copy.store.sequencer.await(copy.submitted.ticket());
      } catch (IOException e) {
        refusal = refusal == null ? e : refusal;
      }
      copy.store.nudgeBroker();
    }
  }

  /** Returns whether the wait for this copy is left until the other queues have theirs. */
  static boolean takes(QueueStore store, Intake.Submitted submitted) {
    Fanout fanout = CURRENT.get();
    return fanout != null && fanout.take(store, submitted);
  }

  /** The thread may also be made to carry out a send that was put off earlier. */
  private boolean take(QueueStore store, Intake.Submitted submitted) {
    BrokerSend send = submitted.send();
    if (target == null
        || !target.equals(store.queue())
        || !context.equals(send.context)
        || !original.getMessageId().equals(send.message.getMessageId())) {
      return false;
    }
    copies.add(new Copy(store, submitted));
    // The sender may yet wait for room in another queue, and that must not hide this copy.
    submitted
        .ticket()
        .whenDone(
            () -> {
              if (target != null) {
                store.takeUpSoon();
              }
            });
    return true;
  }
}
