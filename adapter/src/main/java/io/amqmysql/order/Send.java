package io.amqmysql.order;

import io.amqmysql.backlog.Account;
import io.amqmysql.model.Change;
import io.amqmysql.model.Content;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.RejectedException;
import io.amqmysql.paging.CachedRow;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One message on its way into a destination: by default a queue that need not hear of it. */
public class Send implements Step {
  /** How the sender and the consumers relate to the commit. */
  public enum Mode {
    /** Nobody waits, and the message may be delivered first. */
    UNCONFIRMED,
    /** The sender waits. */
    CONFIRMED,
    /** Nobody gets the message before its commit, and it outlives a removal of its destination. */
    TRANSACTED
  }

  public final int priority;
  public final Mode mode;
  protected StoredDestination destination;
  protected Content content;
  private final int sizeBytes;
  private int closings;
  private List<Account> recipients = List.of();
  private List<Account> leftOut = List.of();
  private @Nullable CachedRow cached;

  public Send(StoredDestination destination, Content content, int priority, Mode mode) {
    this.destination = destination;
    this.content = content;
    this.sizeBytes = content.sizeBytes();
    this.priority = priority;
    this.mode = mode;
  }

  /** Who wants the message, in the order of their ids. Mostly asked without the lock. */
  protected List<Account> select() {
    return List.of(destination.accounts.own);
  }

  /**
   * Whether subscriptions without a selector are not to get it either, unless they are selected.
   */
  protected boolean isExclusive() {
    return false;
  }

  /** Whether the message is stored already, and is to get no row. */
  protected boolean isRepeat() {
    return false;
  }

  protected CachedRow.@Nullable Identity identity() {
    return null;
  }

  /** Hears where the message is to be stored, and returns its producer's mark. */
  protected @Nullable ProducerMark placed(Locator row) {
    return null;
  }

  /** Whether the sender cannot hear of a refusal, and keeps no copy. */
  protected boolean isOnlyCopy() {
    return mode == Mode.UNCONFIRMED;
  }

  /** Null if it got no row. */
  protected final @Nullable Locator row() {
    return cached == null ? null : cached.locator();
  }

  @Override
  public int sizeBytes() {
    return sizeBytes;
  }

  @Override
  public PreparedAction toPrepared() throws IOException {
    return new PreparedAction.Send(destination.name, priority, content);
  }

  @Override
  public void getReady() throws IOException {
    destination.gate.awaitOpen();
    if (needsReopening()) {
      destination = destination.opener.open(destination.name);
    }
    closings = destination.gate.closings();
    recipients = select();
  }

  /** A send that meets a deliberate removal goes with the destination. Others must outlive it. */
  private boolean needsReopening() {
    return destination.removed && (destination.collected || mode == Mode.TRANSACTED);
  }

  @Override
  public boolean isCurrent() {
    return destination.gate.isOpen() && !needsReopening();
  }

  @Override
  public void accept(List<Change> changes) {
    cached = null;
    if (closings != destination.gate.closings()) {
      recipients = select();
    }
    if (!destination.removed && !isRepeat() && !recipients.isEmpty()) {
      Locator row = destination.accounts.admit(priority, content.sizeBytes(), recipients);
      var state = mode == Mode.TRANSACTED ? CachedRow.State.HIDDEN : CachedRow.State.WAITING;
      var stored = new MessageRow(row, content.expiresMillis(), content.payload());
      cached = new CachedRow(stored, state, identity());
      destination.cache.add(cached);
      changes.add(new Change.Add(row, content, placed(row)));
      if (isExclusive()) {
        leftOut =
            destination.accounts.recipients().stream()
                .filter(account -> account.owes(row) && !recipients.contains(account))
                .toList();
        leftOut.forEach(account -> changes.add(account.leave(row, null)));
      }
    }
  }

  @Override
  public void finish(boolean committed) {
    if (cached != null && committed) {
      destination.cache.markCommitted(cached);
    } else if (cached != null) {
      for (Account account : leftOut) {
        account.stay(cached.locator());
      }
      destination.accounts.withdraw(cached.locator());
      destination.cache.remove(cached.locator());
    }
  }

  @Override
  public void refused(Sequencer sequencer, RejectedException refusal) {
    if (isOnlyCopy()) {
      sequencer.keep(destination.name, priority, content, String.valueOf(refusal.getMessage()));
    }
  }
}
