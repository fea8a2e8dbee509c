package io.amqmysql.store;

import io.amqmysql.backlog.Account;
import io.amqmysql.codec.Marks;
import io.amqmysql.codec.MessageCodec;
import io.amqmysql.codec.Names;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Change;
import io.amqmysql.model.Content;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.Locator;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.order.Send;
import io.amqmysql.order.Sequencer;
import io.amqmysql.paging.CachedRow;
import java.io.IOException;
import java.util.List;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.jspecify.annotations.Nullable;

/** A send of the broker's, with all that its queue or topic must hear of it. */
final class BrokerSend extends Send {
  /** Whether the broker holds the message. */
  enum Origin {
    LIVE,
    /** Prepared before this start, so the broker must page it in. */
    RECOVERED,
    /** Also prepared before this start, but handed to its queue, to keep its place in the order. */
    RESUMED
  }

  private static final Content SHRUNK = Content.ofId("");

  final @Nullable ConnectionContext context;
  final Message message;
  Origin origin = Origin.LIVE;

  /** For a topic: the subscriptions that want the message. */
  List<Subscription> wanting = List.of();

  /** To be run if the queue was told of the message, and will never get it. */
  Runnable withdrawal = () -> {};

  private DestinationStore store;

  private final @Nullable String subscriber;
  private boolean moved;
  private boolean racesTwin;

  /** While it has no content: the address that the message had. */
  private @Nullable ActiveMQDestination shrunkAt;

  BrokerSend(
      DestinationStore store,
      @Nullable ConnectionContext context,
      Message message,
      Content content,
      int priority,
      Mode mode) {
    super(store.stored, content, priority, mode);
    this.store = store;

    this.context = context;
    this.message = message;
    this.subscriber =
        context instanceof OwnContext own && store.stored.name.topic() ? own.subscriber : null;
  }

  static Mode modeOf(@Nullable ConnectionContext context, Message message) {
    if (message.isInTransaction()) {
      return Mode.TRANSACTED;
    }
    if (context instanceof BulkContext) {
      return Mode.UNCONFIRMED;
    }
    // A move within the broker removes the original next, so it must hear of a refusal.
    return isBrokersOwn(context) || message.isResponseRequired()
        ? Mode.CONFIRMED
        : Mode.UNCONFIRMED;
  }

  /** Sets aside a message that has no send to do so for it. */
  static Ticket setAside(Sequencer sequencer, Message message, String reason) throws IOException {
    DestinationName name = Names.of(message.getDestination());
    return sequencer.keep(name, priorityOf(message), MessageCodec.encode(message), reason);
  }

  static int priorityOf(Message message) {
    return Math.max(0, Math.min(message.getPriority(), Locator.PRIORITIES - 1));
  }

  /** The scheduler's context has a connection too, but no connector. */
  static boolean isBrokersOwn(@Nullable ConnectionContext context) {
    return context == null || context.getConnector() == null;
  }

  static CachedRow.Identity identityOf(Message message) {
    return new CachedRow.Identity(message.getMessageId(), Marks.hopsOf(message));
  }

  /** Whether its destination was removed meanwhile, and it has gone to the successor. */
  boolean hasMoved() {
    return moved;
  }

  boolean isFor(Subscription subscription) {
    return subscriber == null || subscriber.equals(subscription.key().toString());
  }

  @Override
  protected boolean isExclusive() {
    return subscriber != null;
  }

  long expiresMillis() {
    return content.expiresMillis();
  }

  @Override
  public void shrink() {
    shrunkAt = message.getDestination();
    content = SHRUNK;
  }

  /** A mirrored queue and its topic can share one message, and each may have changed it since. */
  private void regrow() throws IOException {
    if (shrunkAt != null) {
      Message sent = message.copy();
      sent.setDestination(shrunkAt);
      Intake.unmark(sent);
      content = MessageCodec.encode(sent);
      shrunkAt = null;
    }
  }

  @Override
  public PreparedAction toPrepared() throws IOException {
    regrow();
    return super.toPrepared();
  }

  @Override
  public void getReady() throws IOException {
    regrow();
    if (racesTwin) {
      store.sequencer.flush();
    }
    super.getReady();
  }

  @Override
  protected List<Account> select() {
    if (!destination.equals(store.stored)) {
      store = store.intake.stores().apply(destination);
      moved = true;
    }
    return store.select(this);
  }

  /**
   * Two queues can make dead letters of one id at once, and a send can reach a queue twice. The
   * first's outcome decides the second.
   */
  @Override
  public boolean isCurrent() {
    CachedRow twin =
        context instanceof Fanout || (mode == Mode.CONFIRMED && isBrokersOwn(context))
            ? destination.find(message.getMessageId())
            : null;
    racesTwin = twin != null && !twin.isCommitted();
    return super.isCurrent() && !racesTwin;
  }

  @Override
  protected boolean isRepeat() {
    CachedRow twin = destination.find(message.getMessageId());
    // A twin that MySQL may yet refuse, or that a bridge is about to ack, proves nothing.
    boolean stored =
        twin != null
            && !store.resends.mayHaveReturned(
                store.getDestination(), Marks.hopsOf(message), twin.hops())
            && (twin.isCommitted() || mode == Mode.UNCONFIRMED)
            && destination.accounts().isOwed(twin.locator());
    boolean repeat =
        origin == Origin.LIVE && (stored || store.resends.hasReached(context, message, store.id()));
    if (repeat) {
      store.dropRepeat(message);
    }
    return repeat;
  }

  @Override
  protected CachedRow.Identity identity() {
    return identityOf(message);
  }

  @Override
  public void accept(List<Change> changes) {
    message.getMessageId().setEntryLocator(DestinationStore.NOT_STORED);
    super.accept(changes);
  }

  @Override
  protected @Nullable ProducerMark placed(Locator row) {
    message.getMessageId().setEntryLocator(row);
    store.placed(this, row);
    return store.resends.markOf(context, message, row.destinationId());
  }

  @Override
  protected boolean isOnlyCopy() {
    return super.isOnlyCopy() && !(context instanceof BulkContext);
  }

  @Override
  public void finish(boolean committed) {
    super.finish(committed);
    Locator row = row();
    if (row != null) {
      store.concluded(this, row, committed);
    }
  }

  @Override
  public void discard() {
    message.getMessageId().setEntryLocator(DestinationStore.NOT_STORED);
    store.dropRepeat(message);
  }

  @Override
  public void follow(boolean committed) {
    Locator row = row();
    if (row != null) {
      store.dispatched(row);
    }
    if (moved || !committed || origin == Origin.RESUMED) {
      store.nudgeBroker();
    }
  }
}
