package io.amqmysql.store;

import io.amqmysql.codec.MessageCodec;
import io.amqmysql.codec.Names;
import io.amqmysql.codec.UnreadableException;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.Content;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.DestinationRow;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.Payload;
import io.amqmysql.model.Selections;
import io.amqmysql.model.Totals;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.store.AbstractMessageStore;
import org.apache.activemq.store.MessageRecoveryListener;
import org.apache.activemq.store.MessageStoreStatistics;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a queue's store and a topic's have in common. Its state is guarded by the store's lock. */
abstract class DestinationStore extends AbstractMessageStore {
  /** The locator of a message that got no row, so that its acks look for none. */
  static final Object NOT_STORED = new Object();

  private static final Logger LOG = LoggerFactory.getLogger(DestinationStore.class);

  final Shared shared;
  final Destinations destinations;
  final DestinationName name;
  private final long[] lastAtPriority = new long[Backlog.PRIORITIES];
  private long lastSequence;
  private volatile int id;
  private volatile boolean removed;

  DestinationStore(Destinations destinations, int id, DestinationName name, Backlog rows) {
    super(Names.toDestination(name));
    this.shared = destinations.shared;
    this.destinations = destinations;
    this.id = id;
    this.name = name;
    Arrays.setAll(lastAtPriority, rows::last);
    this.lastSequence = Arrays.stream(lastAtPriority).max().orElse(0);
  }

  /** Everyone for whom rows are kept. */
  abstract List<Inbox> inboxes();

  /** Without the lock: works out who wants a message. */
  abstract void select(Send send);

  /** Gives a message its place, or null if it needs no row. */
  abstract @Nullable Locator place(Send send);

  /** Keeps the broker from delivering a message that is stored already. */
  abstract void dropRepeat(Message message);

  abstract void settled(Send send, Locator row, boolean committed);

  /** Hears that the broker has offered a new row's message to its consumers, or never will. */
  void dispatched(Locator row) {}

  /** Has the broker take up messages that it would otherwise overlook. */
  abstract void nudgeBroker();

  /** Makes a row deliverable again, after the rollback of a recovered ack. */
  abstract void redeliver(Locator row);

  /** Forgets all rows and subscriptions, now that the destination has a new id. */
  abstract void clear();

  abstract Totals totals();

  /** A walk over every row, which leaves paging where it is. */
  abstract Scan browse();

  final int id() {
    return id;
  }

  final boolean isRemoved() {
    return removed;
  }

  final long lastSequence() {
    return lastSequence;
  }

  /** A send that was refused, or deleted by hand, may be known only to a subscription. */
  final void continueAfter(long sequence) {
    lastSequence = Math.max(lastSequence, sequence);
  }

  final Locator nextLocator(Send send, Selections selections) {
    var row =
        new Locator(
            id,
            send.priority,
            ++lastSequence,
            lastAtPriority[send.priority],
            send.content.sizeBytes(),
            selections);
    lastAtPriority[send.priority] = row.sequence();
    send.message.getMessageId().setEntryLocator(row);
    return row;
  }

  final boolean isOwed(Locator row) {
    for (Inbox inbox : inboxes()) {
      if (inbox.backlog.owes(row)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Queues a send, or adds it to its transaction.
   *
   * @return null unless the sender is to wait for the ticket
   */
  final @Nullable Submitted send(@Nullable ConnectionContext context, Message message)
      throws IOException {
    Send.Mode mode = Send.Mode.of(context, message);
    Content content;
    try {
      content = MessageCodec.encode(message);
      shared.sequencer().requireFits(content, name);
    } catch (IOException e) {
      if (mode == Send.Mode.TRANSACTED && !message.isResponseRequired()) {
        // Throwing would close the connection; the commit can say what went wrong.
        shared.transactions().fail(message.getTransactionId(), e);
        return null;
      }
      throw e;
    }
    int priority = Math.max(0, Math.min(message.getPriority(), Backlog.PRIORITIES - 1));
    var send = new Send(shared, this, context, message, content, priority, mode);
    if (mode == Send.Mode.TRANSACTED) {
      shared.transactions().enlist(message.getTransactionId(), send);
      return null;
    }
    Ticket ticket = shared.sequencer().submit(List.of(send));
    if (mode == Send.Mode.CONFIRMED || ticket.isDone()) {
      return new Submitted(send, ticket);
    }
    shared.sequencer().wake();
    return null;
  }

  record Submitted(Send send, Ticket ticket) {}

  @Override
  public void addMessage(ConnectionContext context, Message message) throws IOException {
    Submitted submitted = send(context, message);
    if (submitted != null) {
      boolean committed = false;
      try {
        Sequencer.await(submitted.ticket());
        committed = true;
      } finally {
        submitted.send().follow(committed);
      }
    }
  }

  /** The row of a message that this store handed out or took recently, else null. */
  final @Nullable Locator knownRow(MessageId messageId) {
    Object locator = messageId.getEntryLocator();
    if (locator instanceof Locator row && row.destinationId() == id) {
      return row;
    }
    synchronized (shared.lock()) {
      CachedRow cached = NOT_STORED.equals(locator) ? null : shared.cache().find(id, messageId);
      return cached == null ? null : cached.locator();
    }
  }

  /** As {@link #knownRow}, but searches the backlog for a bare id, as management tools give. */
  final @Nullable Locator findRow(MessageId messageId) throws IOException {
    Locator row = knownRow(messageId);
    if (row != null || NOT_STORED.equals(messageId.getEntryLocator())) {
      return row;
    }
    Message found = search(messageId);
    return found == null ? null : (Locator) found.getMessageId().getEntryLocator();
  }

  final void ack(Inbox inbox, Locator row, MessageId messageId, @Nullable MessageAck ack)
      throws IOException {
    if (ack != null && ack.isInTransaction()) {
      shared
          .transactions()
          .enlist(
              ack.getTransactionId(), new TransactedAck(this, inbox, row, messageId.toString()));
    } else if (ack != null && ack.isResponseRequired()) {
      shared.sequencer().run(List.<Step>of(changes -> changes.add(applyAck(inbox, row))));
    } else {
      shared.sequencer().awaitRoomToGather();
      synchronized (shared.lock()) {
        if (inbox.backlog.owes(row)) {
          shared.sequencer().submitSoon(applyAck(inbox, row));
        }
      }
    }
  }

  /** Returns the change to write. */
  Change.Ack applyAck(Inbox inbox, Locator row) {
    return inbox.ack(row);
  }

  /** Whether the broker discards a message because paging gave it one that it had already. */
  static boolean discardsDuplicate(@Nullable MessageAck ack) {
    Throwable cause = ack != null && ack.isPoisonAck() ? ack.getPoisonCause() : null;
    return cause != null
        && String.valueOf(cause.getMessage())
            .startsWith(BaseDestination.DUPLICATE_FROM_STORE_MSG_PREFIX);
  }

  /** The row's message, or null if the row is gone or had to be set aside. */
  final @Nullable Message load(MessageRow row) throws IOException {
    Locator locator = row.locator();
    Payload payload = row.payload() != null ? row.payload() : shared.rows().payload(locator);
    if (payload == null) {
      removeForAll(locator, null);
      return null;
    }
    try {
      Message message = MessageCodec.decode(payload);
      message.getMessageId().setEntryLocator(locator);
      message.getMessageId().setFutureOrSequenceLong(locator.sequence());
      return message;
    } catch (UnreadableException e) {
      LOG.error(
          "Message {} of {} is unreadable, and is moved to the set_aside table. {}",
          locator.sequence(),
          name,
          e.getMessage());
      removeForAll(locator, String.valueOf(e.getMessage()));
      uncountInBroker();
      return null;
    }
  }

  /** As {@link #load}, for paging: a failed read must not leave the position beyond the row. */
  final @Nullable Message loadOrPutBack(MessageRow row, Consumer<MessageRow> putBack)
      throws IOException {
    try {
      return load(row);
    } catch (IOException e) {
      putBack.accept(row);
      throw e;
    }
  }

  /** Tells the broker's statistics of a message that it will never see. */
  void uncountInBroker() {}

  final void removeForAll(Locator row, @Nullable String setAsideReason) throws IOException {
    Step removal =
        changes -> {
          if (setAsideReason != null && isOwed(row)) {
            changes.add(new Change.SetAside(row, setAsideReason));
          }
          inboxes().stream()
              .filter(inbox -> inbox.backlog.owes(row))
              .forEach(inbox -> changes.add(applyAck(inbox, row)));
        };
    shared.sequencer().run(List.of(removal));
  }

  /** Gives a scan's messages to a listener for as long as it has space. */
  final void recover(Scan scan, MessageRecoveryListener listener) throws Exception {
    while (listener.hasSpace()) {
      MessageRow row = scan.next();
      if (row == null) {
        return;
      }
      Message message = load(row);
      if (message != null) {
        listener.recoverMessage(message);
      }
    }
  }

  @Override
  public void recover(MessageRecoveryListener listener) throws Exception {
    recover(browse(), listener);
  }

  @Override
  public @Nullable Message getMessage(MessageId messageId) throws IOException {
    return search(messageId);
  }

  private @Nullable Message search(MessageId messageId) throws IOException {
    Scan scan = browse();
    for (MessageRow row = scan.next(); row != null; row = scan.next()) {
      Message message = load(row);
      if (message != null && message.getMessageId().equals(messageId)) {
        return message;
      }
    }
    return null;
  }

  @Override
  public void updateMessage(Message message) throws IOException {
    Locator row = findRow(message.getMessageId());
    if (row != null) {
      Content content = MessageCodec.encode(message);
      Step rewrite =
          changes -> {
            shared.cache().replacePayload(row, content.payload());
            changes.add(new Change.Rewrite(row, content));
          };
      shared.sequencer().run(List.of(rewrite));
    }
  }

  /** Takes a new id and leaves the old rows to the sweeper, so it is quick at any backlog. */
  @Override
  public void removeAllMessages(ConnectionContext context) throws IOException {
    Step renewal =
        changes -> {
          id = shared.lastId().incrementAndGet();
          Arrays.fill(lastAtPriority, 0);
          clear();
          changes.add(new Change.CreateDestination(new DestinationRow(id, name, false)));
        };
    shared.sequencer().run(List.of(new Removal(), renewal));
  }

  /** Deletes the destination with its messages and subscriptions. */
  final void remove() throws IOException {
    shared
        .sequencer()
        .run(
            List.<Step>of(
                new Removal(),
                changes -> {
                  removed = true;
                  clear();
                }));
  }

  private final class Removal implements Step {
    private int removedId;

    @Override
    public void accept(List<Change> changes) {
      removedId = id;
      shared.cache().removeDestination(removedId);
      changes.add(new Change.RemoveDestination(removedId));
    }

    @Override
    public void finish(boolean committed) {
      if (committed) {
        shared.sweeper().sweepDestination(removedId);
      }
    }
  }

  @Override
  public int getMessageCount() {
    return totals().messagesAsInt();
  }

  @Override
  public long getMessageSize() {
    return totals().bytes();
  }

  @Override
  public MessageStoreStatistics getMessageStoreStatistics() {
    return new LiveStatistics(this::totals);
  }

  /**
   * The broker asks only to learn whether {@code recoverExpired} works, and has no value for other
   * stores. Older brokers lack this type, so no other member may mention it.
   */
  @Override
  public StoreType getType() {
    return StoreType.KAHADB;
  }

  @Override
  public String toString() {
    return "MySQL store of " + name;
  }
}
