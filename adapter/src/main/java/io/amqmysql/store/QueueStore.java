package io.amqmysql.store;

import static java.util.Objects.requireNonNull;

import io.amqmysql.backlog.Account;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.Totals;
import io.amqmysql.order.Destinations;
import io.amqmysql.order.Moves;
import io.amqmysql.order.Send;
import io.amqmysql.order.StoredDestination;
import io.amqmysql.paging.Pager;
import io.amqmysql.paging.Scan;
import io.amqmysql.threads.Threads;
import io.amqmysql.workarounds.Announcements;
import io.amqmysql.workarounds.Callers;
import io.amqmysql.workarounds.QueueInternals;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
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

  /** The writer must not take a queue's locks: their holder may be waiting for the writer. */
  private static final Executor TAKERS = Executors.newCachedThreadPool(Threads.named("take-up"));

  private final Runnable takeUp = this::nudgeBroker;
  private final AtomicBoolean takingUp = new AtomicBoolean();
  private Announcements announcements = new Announcements();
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

  QueueStore(StoredDestination stored, Destinations destinations, Intake intake, Pager pager) {
    super(stored, destinations, intake, pager);
    this.inbox = new Inbox(stored.accounts().own);
  }

  @Override
  List<Inbox> inboxes() {
    return List.of(inbox);
  }

  @Override
  List<Account> select(BrokerSend send) {
    return List.of(inbox.account);
  }

  @Override
  void placed(BrokerSend send, Locator row) {
    IndexListener queue = indexListener;
    if (send.origin == BrokerSend.Origin.RECOVERED) {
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
  }

  @Override
  void dropRepeat(Message message) {
    message.getMessageId().setFutureOrSequenceLong(DROPPED);
  }

  @Override
  void concluded(BrokerSend send, Locator row, boolean committed) {
    if (send.origin == BrokerSend.Origin.RECOVERED) {
      if (committed) {
        redeliver(row);
      }
    } else if (send.mode != Send.Mode.UNCONFIRMED) {
      if (committed
          && send.origin == BrokerSend.Origin.RESUMED
          && indexListener instanceof Queue queue) {
        send.message.setRegionDestination(queue);
        QueueInternals.beginSend(queue);
      }
      send.message.getMessageId().setFutureOrSequenceLong(committed ? row.sequence() : DROPPED);
      if (!committed) {
        send.withdrawal.run();
      }
    }
  }

  @Override
  boolean goesOn(Intake.Submitted submitted) {
    BrokerSend send = submitted.send();
    if (send.mode != Send.Mode.CONFIRMED || send.hasMoved() || sequencer.commit().isHalted()) {
      return false;
    } else if (!BrokerSend.isBrokersOwn(send.context)) {
      return send.context instanceof Fanout fanout && fanout.takes(this, submitted);
    } else if (!Moves.goOn(send.message.getMessageId(), submitted.ticket(), takeUp)) {
      return false;
    }
    submitted.ticket().whenDone(this::takeUpSoon);
    sequencer.commit().wake();
    return true;
  }

  void takeUpSoon() {
    if (!takingUp.getAndSet(true)) {
      TAKERS.execute(
          () -> {
            takingUp.set(false);
            nudgeBroker();
          });
    }
  }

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
    inbox = new Inbox(stored.accounts().own);
    announcements = new Announcements();
    replay.clear();
    skippedByPaging.clear();
  }

  @Override
  Totals totals() {
    synchronized (lock) {
      return announcements.othersOf(inbox.account);
    }
  }

  @Nullable Queue queue() {
    return indexListener instanceof Queue queue ? queue : null;
  }

  /** Whether paging has yet to hand the row to the queue. Under the ledger's lock. */
  boolean isAheadOfPaging(Locator row) {
    return row.sequence() > rewoundAt
        && inbox.position.isBefore(row)
        && !skippedByPaging.contains(row.sequence());
  }

  @Override
  void acked(Locator row) {
    if (!skippedByPaging.isEmpty()) {
      skippedByPaging.remove(row.sequence());
      replay.remove(row.sequence());
    }
  }

  @Override
  public void removeAsyncMessage(ConnectionContext context, MessageAck ack) throws IOException {
    remove(context, ack, Callers.isDuplicateVerdict(ack));
  }

  @Override
  public void removeMessage(ConnectionContext context, MessageAck ack) throws IOException {
    remove(context, ack, ack.isPoisonAck());
  }

  private void remove(ConnectionContext context, MessageAck ack, boolean asDuplicate)
      throws IOException {
    MessageId id = ack.getLastMessageId();
    Inbox acker = inbox;
    Locator row = findRow(acker, id);
    // After a rewind, a message that was consumed once and sent again would pass for its own twin.
    if (row != null
        && (!asDuplicate
            || (row.sequence() > rewoundAt && new IdSearch(this, acker).findsTwin(row, id)))) {
      intake.ack(
          ackOf(acker, row, id, asDuplicate ? null : Endings.of(this, context, ack, id)), ack);
    }
  }

  @Override
  public void recoverNextMessages(int max, MessageRecoveryListener listener) throws Exception {
    Scan scan;
    boolean replaying;
    synchronized (lock) {
      scan =
          pager
              .scan(inbox.account, inbox.position, prioritizedMessages, max)
              .before(announcements::firstOpenSequence);
      // The queue's cache may be on during a replay, and then it has the rows beyond the position.
      replaying = !replay.isEmpty();
    }
    int handed = 0;
    do {
      Message message = replaying ? nextReplayed() : nextPaged(scan);
      if (message == null) {
        return;
      }
      if (!(listener instanceof AbstractStoreCursor)) {
        pager.identify(
            (Locator) message.getMessageId().getEntryLocator(), BrokerSend.identityOf(message));
      }
      handed += listener.recoverMessage(message) ? 1 : 0;
    } while (handed == 0 || (handed < max && listener.canRecoveryNextMessage()));
  }

  /** A row leaves the list only once it is loaded, so that a failed read passes none. */
  private @Nullable Message nextReplayed() throws IOException {
    Message message = null;
    while (message == null) {
      Locator row;
      synchronized (lock) {
        if (replay.isEmpty()) {
          return null;
        }
        handedAny = true;
        row = requireNonNull(replay.firstEntry()).getValue();
      }
      message = pager.load(stored.accounts(), row, null, this::decode);
      synchronized (lock) {
        replay.remove(row.sequence());
      }
    }
    return message;
  }

  private @Nullable Message nextPaged(Scan scan) throws IOException {
    for (MessageRow row = scan.next(); row != null; row = scan.next()) {
      synchronized (lock) {
        handedAny = true;
        if (skippedByPaging.contains(row.locator().sequence())) {
          continue;
        }
      }
      Message message = scan.load(row, this::decode);
      if (message != null) {
        return message;
      }
    }
    return null;
  }

  @Override
  public void setBatch(MessageId lastCached) throws IOException {
    Locator row = findRow(lastCached);
    if (row != null) {
      synchronized (lock) {
        inbox.position.passThrough(row.sequence());
      }
    }
  }

  @Override
  public void resetBatching() {
    synchronized (lock) {
      rewoundAt = handedAny ? stored.accounts().lastSequence() : 0;
      inbox.position.rewind();
      replay.clear();
      skippedByPaging.clear();
    }
  }
}
