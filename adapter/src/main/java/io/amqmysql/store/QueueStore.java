package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.Selections;
import io.amqmysql.model.Totals;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.broker.region.cursors.AbstractStoreCursor;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.store.IndexListener;
import org.apache.activemq.store.MessageRecoveryListener;
import org.jspecify.annotations.Nullable;

/** One queue's messages. */
final class QueueStore extends DestinationStore {

  /** Tells the queue to drop a message that it was told of. */
  private static final long DROPPED = -1;

  private final Announcements announcements = new Announcements();
  private volatile Inbox inbox;

  /**
   * Rows that a recovered XA transaction's outcome made deliverable. The queue may move its read
   * position past them, so they are served from here, first and once.
   */
  private final NavigableMap<Long, Locator> replay = new TreeMap<>();

  private final Set<Long> skippedByPaging = new HashSet<>();

  /** Rows through this sequence may have been in the queue's hands when it rewound. */
  private volatile long rewoundAt;

  private boolean handedAny;

  QueueStore(Destinations destinations, int id, DestinationName name, Backlog backlog) {
    super(destinations, id, name, backlog);
    this.inbox = new Inbox(id, backlog);
  }

  @Override
  List<Inbox> inboxes() {
    return List.of(inbox);
  }

  @Override
  void select(Send send) {}

  @Override
  Locator place(Send send) {
    Locator row = nextLocator(send, Selections.NONE);
    inbox.backlog.add(row);
    IndexListener queue = indexListener;
    if (send.mode == Send.Mode.RECOVERED) {
      skippedByPaging.add(row.sequence());
    } else if (queue != null) {
      handedAny = true;
      // Until the sequence is set, the queue holds this message back, and all that are behind it.
      send.message
          .getMessageId()
          .setFutureOrSequenceLong(send.mode == Send.Mode.UNCONFIRMED ? row.sequence() : null);
      send.withdrawal = announcements.add(row);
      queue.onAdd(new IndexListener.MessageContext(send.context, send.message, send.withdrawal));
    }
    return row;
  }

  @Override
  void dropRepeat(Message message) {
    message.getMessageId().setFutureOrSequenceLong(DROPPED);
  }

  @Override
  void settled(Send send, Locator row, boolean committed) {
    if (send.mode == Send.Mode.RECOVERED) {
      if (committed) {
        redeliver(row);
      }
    } else if (send.mode != Send.Mode.UNCONFIRMED) {
      if (committed && send.mode == Send.Mode.RESUMED && indexListener instanceof Queue queue) {
        send.message.setRegionDestination(queue);
        QueueInternals.beginSend(queue);
      }
      send.message.getMessageId().setFutureOrSequenceLong(committed ? row.sequence() : DROPPED);
      if (!committed) {
        send.withdrawal.run();
      }
    }
  }

  /**
   * A queue takes up announced messages only after a successful send, and offers no other way in.
   * Those that stood behind a refused send would wait for the next one.
   */
  @Override
  void nudgeBroker() {
    if (indexListener instanceof Queue queue) {
      QueueInternals.takeUpAnnounced(queue);
    }
  }

  @Override
  void uncountInBroker() {
    if (indexListener instanceof Queue queue) {
      queue.getDestinationStatistics().getMessages().decrement();
    }
  }

  @Override
  void redeliver(Locator row) {
    replay.put(row.sequence(), row);
    skippedByPaging.add(row.sequence());
  }

  @Override
  void clear() {
    inbox = new Inbox(id(), new Backlog(Recipient.DESTINATION));
    replay.clear();
    skippedByPaging.clear();
  }

  @Override
  Totals totals() {
    synchronized (shared.lock()) {
      return announcements.subtractFrom(inbox.totals());
    }
  }

  @Override
  Scan browse() {
    synchronized (shared.lock()) {
      return Scan.fromStart(shared, inbox, prioritizedMessages);
    }
  }

  @Override
  Change.Ack applyAck(Inbox acker, Locator row) {
    if (!skippedByPaging.isEmpty()) {
      skippedByPaging.remove(row.sequence());
      replay.remove(row.sequence());
    }
    return super.applyAck(acker, row);
  }

  @Override
  public void removeAsyncMessage(ConnectionContext context, MessageAck ack) throws IOException {
    remove(ack, Twins.isVerdict(ack));
  }

  @Override
  public void removeMessage(ConnectionContext context, MessageAck ack) throws IOException {
    remove(ack, ack.isPoisonAck());
  }

  private void remove(MessageAck ack, boolean asDuplicate) throws IOException {
    MessageId id = ack.getLastMessageId();
    Inbox acker = inbox;
    Locator row = findRow(acker, id);
    // After a rewind, a message that was consumed once and sent again would pass for its own twin.
    if (row != null
        && (!asDuplicate || (row.sequence() > rewoundAt && Twins.exist(this, acker, row, id)))) {
      ack(acker, row, id, ack);
    }
  }

  @Override
  public void recoverNextMessages(int max, MessageRecoveryListener listener) throws Exception {
    Scan scan;
    boolean replaying;
    synchronized (shared.lock()) {
      scan =
          new Scan(shared, inbox, inbox.position, prioritizedMessages, max)
              .before(announcements::firstOpenSequence);
      // The queue's cache may be on during a replay, and then it has the rows beyond the position.
      replaying = !replay.isEmpty();
    }
    int handed = 0;
    do {
      MessageRow row = replaying ? nextReplayed() : nextPaged(scan);
      if (row == null) {
        return;
      }
      Message message = loadOrPutBack(row, replaying ? this::replayAgain : scan::putBack);
      if (message != null && !(listener instanceof AbstractStoreCursor)) {
        identify(row, message);
      }
      handed += message != null && listener.recoverMessage(message) ? 1 : 0;
    } while (handed == 0 || (handed < max && listener.canRecoveryNextMessage()));
  }

  private void replayAgain(MessageRow row) {
    synchronized (shared.lock()) {
      redeliver(row.locator());
    }
  }

  private @Nullable MessageRow nextReplayed() {
    synchronized (shared.lock()) {
      Map.Entry<Long, Locator> first = replay.pollFirstEntry();
      if (first == null) {
        return null;
      }
      handedAny = true;
      return rowOf(first.getValue());
    }
  }

  private @Nullable MessageRow nextPaged(Scan scan) throws IOException {
    for (MessageRow row = scan.next(); row != null; row = scan.next()) {
      synchronized (shared.lock()) {
        handedAny = true;
        if (!skippedByPaging.contains(row.locator().sequence())) {
          return row;
        }
      }
    }
    return null;
  }

  @Override
  public void setBatch(MessageId lastCached) throws IOException {
    Locator row = findRow(lastCached);
    if (row != null) {
      synchronized (shared.lock()) {
        Arrays.setAll(
            inbox.position, priority -> Math.max(inbox.position[priority], row.sequence()));
      }
    }
  }

  @Override
  public void resetBatching() {
    synchronized (shared.lock()) {
      rewoundAt = handedAny ? lastSequence() : 0;
      inbox.rewind();
      replay.clear();
      skippedByPaging.clear();
    }
  }
}
