package io.amqmysql.ledger;

import static java.util.Objects.requireNonNull;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.Checkpoint;
import io.amqmysql.model.DestinationRow;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.Locator;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.Totals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One batch's effect on the ledger, which is kept if the batch commits and undone if it is refused.
 */
public final class Draft {
  private final Ledger ledger;
  private final List<Account> touched = new ArrayList<>();
  private final List<Runnable> undo = new ArrayList<>();
  private final List<Locator> deletedRows = new ArrayList<>();

  /** Accounts changed by more than adds, which a start could not work out from the rows. */
  private final Set<Account> toWrite = new LinkedHashSet<>();

  private final List<Runnable> onceWritten = new ArrayList<>();
  private int addedRows;

  Draft(Ledger ledger) {
    this.ledger = ledger;
  }

  void apply(Change change) {
    if (change instanceof Change.Add add) {
      add(add.row());
      record(add.producer());
    } else if (change instanceof Change.Ack ack) {
      ack(ack.recipientId(), ack.row());
    } else if (change instanceof Change.Settle settle) {
      settle(settle);
    } else if (change instanceof Change.Sweep sweep) {
      deletedRows.add(sweep.row());
    } else if (change instanceof Change.AddJob job) {
      record(job.producer());
    } else if (change instanceof Change.CreateDestination create) {
      create(create.destination());
    } else if (change instanceof Change.RemoveDestination remove) {
      remove(remove.destinationId());
    } else if (change instanceof Change.Subscribe subscribe) {
      subscribe(subscribe);
    } else if (change instanceof Change.Unsubscribe unsubscribe) {
      close(account(unsubscribe.destinationId(), unsubscribe.subscriptionId()));
    } else if (change instanceof Change.ForgetSubscription forget) {
      forget(account(forget.destinationId(), forget.subscriptionId()));
    } else if (change instanceof Change.ForgetProducers) {
      Producers before = ledger.producers;
      ledger.producers = new Producers(List.of());
      undo.add(() -> ledger.producers = before);
    }
  }

  /** Counts a row for every account that lacks it; at a start, some have it already. */
  public void add(Locator row) {
    addedRows++;
    forEachLacking(row, account -> edit(account, row.priority()).add(row));
  }

  public void record(@Nullable ProducerMark producer) {
    if (producer != null) {
      ledger.producers.record(producer, undo);
    }
  }

  void skip(Locator row) {
    forEachLacking(
        row,
        account -> {
          Backlog backlog = edit(account, row.priority());
          backlog.lane(row.priority()).skip(backlog.recipient().previous(row), row.sequence());
        });
  }

  private void forEachLacking(Locator row, Consumer<Account> action) {
    DestinationAccounts destination = ledger.destinations.get(row.destinationId());
    if (destination == null) {
      return;
    }
    if (destination.rows.backlog.lacks(row)) {
      action.accept(destination.rows);
    }
    for (Account account : destination.subscriptions) {
      if (!account.closed && account.backlog.lacks(row)) {
        action.accept(account);
      }
    }
  }

  private void ack(int recipientId, Locator row) {
    Account account = account(row.destinationId(), recipientId);
    if (account == null || !account.backlog.owes(row)) {
      return;
    }
    editNow(account, row.priority()).ack(row);
    DestinationAccounts destination = account.destination;
    if (!destination.topic) {
      deletedRows.add(row);
    } else if (!destination.isOwedToOthers(row, account)) {
      deletedRows.add(row);
      editNow(destination.rows, row.priority()).lane(row.priority()).uncount(row.sizeBytes());
    }
  }

  private void settle(Change.Settle settle) {
    Account account = account(settle.destinationId(), settle.recipientId());
    if (account != null) {
      editNow(account, settle.priority())
          .lane(settle.priority())
          .settle(settle.after(), settle.through());
      editNow(account.destination.rows, settle.priority());
    }
  }

  private void create(DestinationRow row) {
    ledger.destinations.put(row.id(), new DestinationAccounts(row.id(), row.name().topic()));
    undo.add(() -> ledger.destinations.remove(row.id()));
  }

  private void remove(int destinationId) {
    DestinationAccounts destination = ledger.destinations.remove(destinationId);
    if (destination != null) {
      edit(destination.rows, 0);
      undo.add(() -> ledger.destinations.put(destinationId, destination));
    }
  }

  private void subscribe(Change.Subscribe subscribe) {
    var inheritance = new Totals[Backlog.PRIORITIES];
    Arrays.fill(inheritance, Totals.NONE);
    int id = subscribe.subscription().id();
    ledger.inheritances.put(id, inheritance);
    undo.add(() -> ledger.inheritances.remove(id));
    DestinationAccounts destination =
        ledger.destinations.get(subscribe.subscription().destinationId());
    if (destination == null) {
      return;
    }
    var account = new Account(destination, subscribe.backlog().copy());
    destination.subscriptions.add(account);
    undo.add(() -> destination.subscriptions.remove(account));
    for (int priority = 0; priority < Backlog.PRIORITIES; priority++) {
      if (!account.backlog.isDrained(priority)) {
        inheritance[priority] = destination.rows.backlog.lane(priority).totals();
        editNow(account, priority).lane(priority).inherit(inheritance[priority]);
      }
    }
  }

  private void close(@Nullable Account account) {
    if (account != null) {
      account.closed = true;
      toWrite.add(account);
      undo.add(() -> account.closed = false);
    }
  }

  private void forget(@Nullable Account account) {
    if (account != null) {
      List<Account> subscriptions = account.destination.subscriptions;
      int index = subscriptions.indexOf(account);
      subscriptions.remove(index);
      undo.add(() -> subscriptions.add(index, account));
    }
  }

  private @Nullable Account account(int destinationId, int recipientId) {
    DestinationAccounts destination = ledger.destinations.get(destinationId);
    return destination == null ? null : destination.find(recipientId);
  }

  private Backlog edit(Account account, int priority) {
    if (account.beforeDraft == null) {
      account.beforeDraft = account.backlog.copy();
      touched.add(account);
    }
    if (account.unwritten == 0) {
      ledger.lagging.add(account);
    }
    account.unwritten |= 1 << priority;
    return account.backlog;
  }

  private Backlog editNow(Account account, int priority) {
    toWrite.add(account);
    return edit(account, priority);
  }

  /**
   * What must commit with the batch.
   *
   * @param complete also bring up to date the accounts that only lag by adds
   */
  public Checkpoint checkpoint(boolean complete) {
    var lanes = new ArrayList<LaneRow>();
    for (Account account : complete ? List.copyOf(ledger.lagging) : toWrite) {
      boolean stored = account(account.destination.id, account.recipientId()) != null;
      int stillUnwritten = 0;
      for (int priority = 0; priority < Backlog.PRIORITIES && stored; priority++) {
        if ((account.unwritten & (1 << priority)) != 0) {
          LaneRow row = laneRow(account, priority, complete);
          lanes.add(row);
          boolean own = row.recipientId() == Recipient.DESTINATION.id();
          stillUnwritten |= own && row.countedThrough() < row.lane().last() ? 1 << priority : 0;
        }
      }
      markOnceWritten(account, stillUnwritten);
    }
    if (complete) {
      onceWritten.add(() -> ledger.uncountedRows = 0);
    }
    onceWritten.add(ledger.producers::markWritten);
    return new Checkpoint(deletedRows, lanes, ledger.producers.unwritten());
  }

  private void markOnceWritten(Account account, int stillUnwritten) {
    onceWritten.add(
        () -> {
          account.unwritten = stillUnwritten;
          if (stillUnwritten == 0) {
            ledger.lagging.remove(account);
          }
        });
  }

  private LaneRow laneRow(Account account, int priority, boolean complete) {
    DestinationAccounts destination = account.destination;
    long countedThrough = 0;
    if (account.recipientId() == Recipient.DESTINATION.id()) {
      if (destination.topic) {
        edit(account, priority).lane(priority).settle(0, destination.commonFloor(priority));
      }
      long through =
          complete || !destination.topic
              ? account.backlog.last(priority)
              : destination.countedThrough[priority];
      onceWritten.add(() -> destination.countedThrough[priority] = through);
      countedThrough = through;
    }
    return new LaneRow(
        destination.id,
        account.recipientId(),
        priority,
        account.backlog.lane(priority),
        countedThrough);
  }

  /** Names a count that this batch has shown to be too low, which would strand messages. */
  public Optional<String> brokenCount() {
    for (Account account : toWrite) {
      if (account.backlog.isUndercounted()
          || (!account.destination.topic && account.backlog.owesUncounted())) {
        return Optional.of(
            "Destination %d, recipient %d was owed more messages than its stored count said."
                .formatted(account.destination.id, account.recipientId()));
      }
    }
    return Optional.empty();
  }

  public List<Locator> deletedRows() {
    return deletedRows;
  }

  /** The batch has committed, with its checkpoint if one was taken. */
  public void keep() {
    ledger.uncountedRows += addedRows;
    onceWritten.forEach(Runnable::run);
    ledger.producers.publish();
    for (Account account : touched) {
      account.beforeDraft = null;
      if (account.recipientId() == Recipient.DESTINATION.id()) {
        ledger.publish(account.destination);
      }
    }
  }

  public void undo() {
    for (Account account : touched) {
      account.backlog = requireNonNull(account.beforeDraft);
      account.beforeDraft = null;
    }
    for (int i = undo.size() - 1; i >= 0; i--) {
      undo.get(i).run();
    }
  }
}
