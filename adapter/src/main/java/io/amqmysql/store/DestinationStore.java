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
import io.amqmysql.model.RejectedException;
import io.amqmysql.model.Selections;
import io.amqmysql.model.Totals;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.ConsumerId;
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

  /** A message addressed to this consumer matches no subscription. */
  static final ConsumerId NOBODY = new ConsumerId("amq-mysql-repeated-send:0:0");

  private static final Logger LOG = LoggerFactory.getLogger(DestinationStore.class);

  final Shared shared;
  final Destinations destinations;
  final DestinationName name;
  private final long[] lastAtPriority = new long[Backlog.PRIORITIES];
  private long lastSequence;
  private volatile int id;
  final SendGate gate = new SendGate();
  final Removal removal = new Removal(this);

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

  final boolean owesAnything() {
    synchronized (shared.lock()) {
      return inboxes().stream().anyMatch(inbox -> inbox.backlog.totals().messages() > 0);
    }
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
    // KahaDB's mark travels with a message, and makes a cursor misplace its read position.
    message.setRecievedByDFBridge(false);
    if (NOBODY.equals(message.getTargetConsumerId())) {
      // A mirrored queue can get the very object that its topic had.
      message.setTargetConsumerId(null);
    }
    message.getMessageId().setEntryLocator(NOT_STORED);
    if (shared.resends().hasReached(context, message, id)) {
      dropRepeat(message);
      return null;
    }
    Content content;
    try {
      content = MessageCodec.encode(message);
      shared.sequencer().requireFits(content, name, Send.isBrokersOwn(context));
    } catch (IOException e) {
      if (mode == Send.Mode.TRANSACTED && !message.isResponseRequired()) {
        // Throwing would close the connection; the commit can say what went wrong.
        shared.transactions().fail(message.getTransactionId(), e);
        return null;
      }
      throw e;
    }
    var send = new Send(shared, this, context, message, content, Send.priorityOf(message), mode);
    if (mode == Send.Mode.TRANSACTED) {
      send.enlist();
      return null;
    }
    Ticket ticket = shared.sequencer().submit(List.of(send));
    if (mode == Send.Mode.CONFIRMED || shared.sequencer().isHalted()) {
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

  /** The row of a message in an inbox, or null if it has none. */
  final @Nullable Locator findRow(Inbox inbox, MessageId messageId) throws IOException {
    Object locator = messageId.getEntryLocator();
    if (locator instanceof Locator row && row.destinationId() == id) {
      return row;
    }
    return NOT_STORED.equals(locator) ? null : new IdSearch(this, inbox).find(messageId);
  }

  /** The row of a message that anyone is owed. */
  final @Nullable Locator findRow(MessageId messageId) throws IOException {
    for (Inbox inbox : inboxes()) {
      Locator row = findRow(inbox, messageId);
      if (row != null) {
        return row;
      }
    }
    return null;
  }

  final void ack(Inbox inbox, Locator row, MessageId messageId, @Nullable MessageAck ack)
      throws IOException {
    if (DeadLetters.spares(messageId)) {
      return;
    }
    if (ack != null && ack.isInTransaction()) {
      shared
          .transactions()
          .enlist(ack.getTransactionId(), new TransactedAck(this, inbox, row, messageId));
    } else if ((ack != null && ack.isResponseRequired()) || !shared.unheardAcks().awaitRoom()) {
      // After a failure the broker would neither deliver the message again nor let it go.
      var step = new TransactedAck(this, inbox, row, messageId);
      shared.sequencer().insist(() -> shared.sequencer().run(List.of(step)));
    } else {
      synchronized (shared.lock()) {
        if (inbox.backlog.owes(row)) {
          inbox.rememberConsumed(messageId);
          shared.unheardAcks().submit(name, applyAck(inbox, row), messageId);
        }
      }
    }
  }

  /** Returns the change to write. */
  Change.Ack applyAck(Inbox inbox, Locator row) {
    return inbox.ack(row);
  }

  /** For a cursor without an audit: lets a second send of the message be known as one. */
  final void identify(MessageRow row, Message message) {
    synchronized (shared.lock()) {
      shared.cache().identify(row.locator(), message);
    }
  }

  final MessageRow rowOf(Locator row) {
    synchronized (shared.lock()) {
      CachedRow cached = shared.cache().find(row);
      return cached != null ? cached.row : new MessageRow(row, 0, null);
    }
  }

  /** The row's message, or null if the row is gone or had to be set aside. */
  final @Nullable Message load(MessageRow row) throws IOException {
    Locator locator = row.locator();
    Payload payload = row.payload() != null ? row.payload() : shared.rows().payload(locator);
    if (payload == null) {
      passOver(locator, null);
      return null;
    }
    try {
      Message message = MessageCodec.decode(payload);
      message.getMessageId().setEntryLocator(locator);
      message.getMessageId().setFutureOrSequenceLong(locator.sequence());
      return message;
    } catch (UnreadableException e) {
      if (!e.isDamaged()) {
        throw e;
      }
      LOG.error(
          "Message {} of {} is unreadable, and is moved to the set_aside table. {}",
          locator.sequence(),
          name,
          e.getMessage());
      passOver(locator, String.valueOf(e.getMessage()));
      uncountInBroker();
      return null;
    }
  }

  private void passOver(Locator row, @Nullable String setAsideReason) throws IOException {
    try {
      removeForAll(row, setAsideReason);
    } catch (RejectedException e) {
      LOG.error(
          "Message {} of {} stays where it is, and is skipped. {}",
          row.sequence(),
          name,
          e.getMessage());
    }
  }

  /** As {@link #load}, for paging: a failed read must not leave the position beyond the row. */
  final @Nullable Message loadOrPutBack(MessageRow row, Consumer<MessageRow> putBack)
      throws IOException {
    try {
      return load(row);
    } catch (IOException | RuntimeException | Error e) {
      putBack.accept(row);
      throw e;
    }
  }

  /** Tells the broker's statistics of a message that it will never see. */
  void uncountInBroker() {}

  final void removeForAll(Locator row, @Nullable String setAsideReason) throws IOException {
    Step acks =
        changes -> {
          if (setAsideReason != null && isOwed(row)) {
            changes.add(new Change.SetAside(row, setAsideReason));
          }
          inboxes().forEach(inbox -> changes.add(new Change.Ack(inbox.recipientId(), row)));
        };
    shared
        .sequencer()
        .run(List.of(acks, Step.onCommit(() -> inboxes().forEach(inbox -> applyAck(inbox, row)))));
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
      shared
          .sequencer()
          .run(
              List.of(
                  Step.of(new Change.Rewrite(row, content)),
                  Step.onCommit(() -> shared.cache().replacePayload(row, content.payload()))));
    }
  }

  /** Takes a new id and leaves the old rows to the sweeper, so it is quick at any backlog. */
  @Override
  public void removeAllMessages(ConnectionContext context) throws IOException {
    var renewed = new DestinationRow(shared.lastId().incrementAndGet(), name, false);
    removal.retireId(
        List.of(new Change.CreateDestination(renewed)),
        () -> {
          id = renewed.id();
          Arrays.fill(lastAtPriority, 0);
        });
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
