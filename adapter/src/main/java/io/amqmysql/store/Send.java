package io.amqmysql.store;

import static java.util.Objects.requireNonNull;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.Content;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.RejectedException;
import java.io.IOException;
import java.util.List;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.TransactionId;
import org.jspecify.annotations.Nullable;

/** One message on its way into a destination. */
final class Send implements Step {
  /** How the sender and the consumers relate to the commit. */
  enum Mode {
    /** Nobody waits, and the message may be delivered first. */
    UNCONFIRMED,
    /** The sender waits. */
    CONFIRMED,
    TRANSACTED,
    /** Prepared before this start, so the broker does not hold the message, and must page it in. */
    RECOVERED,
    /** Also prepared before this start, but handed to its queue, to keep its place in the order. */
    RESUMED;

    boolean isFromEarlierStart() {
      return this == RECOVERED || this == RESUMED;
    }

    static Mode of(@Nullable ConnectionContext context, Message message) {
      if (message.isInTransaction()) {
        return TRANSACTED;
      }
      if (context instanceof BulkContext) {
        return UNCONFIRMED;
      }
      // A move within the broker removes the original next, so it must hear of a refusal.
      return isBrokersOwn(context) || message.isResponseRequired() ? CONFIRMED : UNCONFIRMED;
    }
  }

  final @Nullable ConnectionContext context;
  final Message message;
  final Content content;
  final int priority;
  final Mode mode;
  private final Shared shared;
  private DestinationStore store;

  /** For a topic: the subscriptions that were asked, and those that want the message. */
  List<Subscription> asked = List.of();

  List<Subscription> wanting = List.of();

  private @Nullable CachedRow cached;
  private boolean moved;
  private boolean racesTwin;

  /** Whether the sender cannot hear of a refusal, and keeps no copy. */
  private final boolean onlyCopy;

  /** To be run if the queue was told of the message, and will never get it. */
  Runnable withdrawal = () -> {};

  Send(
      Shared shared,
      DestinationStore store,
      @Nullable ConnectionContext context,
      Message message,
      Content content,
      int priority,
      Mode mode) {
    this.shared = shared;
    this.store = store;
    this.context = context;
    this.message = message;
    this.content = content;
    this.priority = priority;
    this.mode = mode;
    this.onlyCopy =
        mode == Mode.UNCONFIRMED ? !(context instanceof BulkContext) : DeadLetters.sendsOnlyCopy();
  }

  static int priorityOf(Message message) {
    return Math.max(0, Math.min(message.getPriority(), Backlog.PRIORITIES - 1));
  }

  /** The scheduler's context has a connection too, but no connector. */
  static boolean isBrokersOwn(@Nullable ConnectionContext context) {
    return context == null || context.getConnector() == null;
  }

  /** Adds it to its transaction, which can end on another thread meanwhile. */
  void enlist() throws IOException {
    requireOpenTransaction();
    shared.transactions().enlist(message.getTransactionId(), this);
    requireOpenTransaction();
  }

  /** Flow control can put a send off until its transaction is over, and it would never commit. */
  private void requireOpenTransaction() throws IOException {
    TransactionId transaction = message.getTransactionId();
    if (context != null
        && !isBrokersOwn(context)
        && transaction.isLocalTransaction()
        && !context.getTransactions().containsKey(transaction)) {
      throw new IOException(
          "The transaction ended while the send waited for memory. Send it again.");
    }
  }

  @Override
  public int sizeBytes() {
    return content.sizeBytes();
  }

  @Override
  public PreparedAction toPrepared() {
    return new PreparedAction.Send(store.name, priority, content);
  }

  @Override
  public void prepare() throws IOException {
    store.gate.awaitOpen();
    if (racesTwin) {
      shared.sequencer().flush();
    }
    if (needsReopening()) {
      store = store.destinations.open(store.name);
      moved = true;
    }
    store.select(this);
  }

  /** A send that meets a deliberate removal goes with the destination. Others must outlive it. */
  private boolean needsReopening() {
    return store.removal.isDone() && (store.removal.wasCollection() || isTransacted());
  }

  private boolean isTransacted() {
    return mode == Mode.TRANSACTED || mode.isFromEarlierStart();
  }

  @Override
  public boolean isCurrent() {
    racesTwin = mode == Mode.CONFIRMED && isBrokersOwn(context) && hasUnsettledTwin();
    return store.gate.isOpen() && !needsReopening() && !racesTwin;
  }

  /** Two queues can make dead letters of one id at once. The first's outcome decides the second. */
  private boolean hasUnsettledTwin() {
    CachedRow twin = shared.cache().find(store.id(), message.getMessageId());
    return twin != null && twin.state != CachedRow.State.COMMITTED;
  }

  @Override
  public void accept(List<Change> changes) {
    MessageId id = message.getMessageId();
    id.setEntryLocator(DestinationStore.NOT_STORED);
    cached = null;
    if (store.removal.isDone()) {
      return; // Removed just now, with all that was sent to it.
    }
    if (!mode.isFromEarlierStart() && isRepeat(id)) {
      store.dropRepeat(message);
      return;
    }
    Locator row = store.place(this);
    if (row != null) {
      cached =
          new CachedRow(
              new MessageRow(row, content.expiresMillis(), content.payload()),
              isTransacted() ? CachedRow.State.HIDDEN : CachedRow.State.WAITING,
              message);
      shared.cache().add(cached);
      changes.add(
          new Change.Add(
              row, content, shared.resends().markOf(context, message, row.destinationId())));
    }
  }

  private boolean isRepeat(MessageId id) {
    CachedRow twin = shared.cache().find(store.id(), id);
    // A twin that MySQL may yet refuse, or that a bridge is about to ack, proves nothing.
    boolean stored =
        twin != null
            && !shared
                .bridges()
                .mayHaveReturned(store.getDestination(), Resends.hopsOf(message), twin.hops)
            && (twin.state == CachedRow.State.COMMITTED || mode == Mode.UNCONFIRMED)
            && store.isOwed(twin.locator());
    return stored || shared.resends().hasReached(context, message, store.id());
  }

  @Override
  public void finish(boolean committed) {
    if (cached != null) {
      if (committed) {
        shared.cache().markCommitted(cached);
      } else {
        store.inboxes().forEach(inbox -> inbox.ack(requireNonNull(cached).locator()));
        shared.cache().remove(cached.locator());
      }
      store.settled(this, cached.locator(), committed);
    }
  }

  @Override
  public void refused(RejectedException refusal) {
    if (onlyCopy) {
      shared.sequencer().keep(store.name, priority, content, refusal);
    }
  }

  @Override
  public void discard() {
    message.getMessageId().setEntryLocator(DestinationStore.NOT_STORED);
    store.dropRepeat(message);
  }

  @Override
  public void follow(boolean committed) {
    if (cached != null) {
      store.dispatched(cached.locator());
    }
    if (moved || !committed || mode == Mode.RESUMED) {
      store.nudgeBroker();
    }
  }
}
