package io.amqmysql.store;

import io.amqmysql.order.Work;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.Message;
import org.jspecify.annotations.Nullable;

/**
 * A client's send, which a virtual or composite destination copies to one queue after another. The
 * copies share a commit, and the send returns once all have their outcome.
 */
final class Fanout {
  private static final ThreadLocal<@Nullable Fanout> CURRENT = new ThreadLocal<>();

  private record Copy(QueueStore queue, Intake.Submitted submitted) {}

  private final ConnectionContext context;
  private final Message original;
  private final List<Copy> copies = new ArrayList<>();
  private volatile boolean finishing;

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
      fanout.finish();
    }
  }

  /** Returns whether the wait for this copy is left to the end of its send. */
  @SuppressWarnings("ReferenceEquality") // A copy equals its original.
  static boolean takes(QueueStore queue, Intake.Submitted submitted) {
    Fanout fanout = CURRENT.get();
    BrokerSend send = submitted.send();
    if (fanout == null || send.context != fanout.context || send.message == fanout.original) {
      return false;
    }
    fanout.copies.add(new Copy(queue, submitted));
    // The sender may yet wait for room in another queue, and that must not hide this copy.
    submitted
        .ticket()
        .whenDone(
            () -> {
              if (!fanout.finishing) {
                queue.takeUpSoon();
              }
            });
    return true;
  }

  private void finish() throws IOException {
    finishing = true;
    IOException refusal = null;
    for (Copy copy : copies) {
      try {
        copy.queue.sequencer.await(copy.submitted.ticket());
      } catch (IOException e) {
        refusal = refusal == null ? e : refusal;
      }
      copy.queue.nudgeBroker();
    }
    if (refusal != null) {
      throw refusal;
    }
  }
}
