package io.amqmysql.backlog;

import static java.util.Objects.requireNonNull;

import io.amqmysql.model.Change;
import io.amqmysql.model.Chronicle;
import io.amqmysql.model.Content;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.DestinationRow;
import io.amqmysql.model.Ending;
import io.amqmysql.model.JobRow;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.Locator;
import io.amqmysql.model.Owner;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.PreparedTransaction;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.Span;
import io.amqmysql.model.SubscriptionRow;
import io.amqmysql.model.Totals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One batch's effect on the ledger. Every edit goes through its journal. */
final class Draft implements Change.Target {
  final Journal journal = new Journal();
  final List<Locator> deletedRows = new ArrayList<>();

  final Chronicle chronicle = new Chronicle(new ArrayList<>(), new ArrayList<>());

  /** Lanes changed by more than adds, which a start could not work out from the rows. */
  final Map<Lane, Account> toWrite = new LinkedHashMap<>();

  /** For the log: the counts that turned out wrong when their last row had gone. */
  final List<String> recounts = new ArrayList<>();

  long addedBytes;
  int addedRows;
  int rowsSetAside;
  private final Ledger ledger;

  Draft(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public void add(Change.Add add) {
    Locator row = add.row();
    Accounts destination = ledger.destinations.get(row.destinationId());
    if (destination == null || !destination.own.lacks(row)) {
      throw new BrokenInvariantException("a row follows the last of a stored destination", row);
    }
    journal.remove(destination.arriving.get(row.priority()), row.sequence());
    if (count(destination, row, add.producer()) == 0 && destination.name.topic()) {
      throw new BrokenInvariantException("a row is stored for somebody", row);
    }
  }

  /** Counts a row wherever it lacks, and returns for how many subscriptions. */
  int count(Accounts destination, Locator row, @Nullable ProducerMark producer) {
    addedRows++;
    record(producer);
    addedBytes += countIn(destination.own, row) ? row.sizeBytes() : 0;
    int counted = 0;
    for (Account account : destination.subscriptions.values()) {
      counted += countIn(account, row) ? 1 : 0;
    }
    return counted;
  }

  private boolean countIn(Account account, Locator row) {
    boolean lacks = !account.closed && account.lacks(row);
    if (lacks) {
      edit(account, row.priority()).add(account.recipient.previous(row), row, journal);
    }
    return lacks;
  }

  private void record(@Nullable ProducerMark producer) {
    if (producer != null) {
      ledger.producers.record(producer, journal);
    }
  }

  @Override
  public void ack(Change.Ack ack) {
    Locator row = ack.row();
    Account account = ledger.account(row.destinationId(), ack.recipientId());
    if (account == null) {
      return;
    }
    journal.remove(account.leaving, row.sequence());
    journal.remove(account.held, row.sequence());
    if (account.keeps(row)) {
      uncount(account, row);
      settle(account, row.priority(), account.recipient.previous(row), row.sequence());
      Accounts destination = account.destination;
      if (destination.hasHistory && ack.ending() != null) {
        chronicle
            .finishes()
            .add(new Chronicle.Finish(row, destination.name, account.subscription, ack.ending()));
      }
      if (!destination.isKept(row, account)) {
        if (destination.hasHistory && (ack.ending() != null || destination.name.topic())) {
          chronicle.keptRows().add(row);
        }
        deletedRows.add(row);
        if (destination.name.topic()) {
          uncount(destination.own, row);
        }
      }
    }
  }

  private void uncount(Account account, Locator row) {
    recount(account, row.priority(), account.lane(row.priority()).totals().without(row));
  }

  /** Takes what a start has counted. The topic's own count may have had the missing rows too. */
  void correct(LaneRow stored, Totals found) {
    Account account = ledger.account(stored.destinationId(), stored.recipientId());
    if (account != null) {
      recount(account, stored.priority(), found);
      settle(account, stored.priority(), 0, found.messages() == 0 ? stored.last() : 0);
      editNow(account.destination.own, stored.priority());
    }
  }

  private void recount(Account account, int priority, Totals totals) {
    Lane lane = editNow(account, priority);
    addedBytes += account.subscription == null ? totals.bytes() - lane.totals().bytes() : 0;
    lane.count(totals, journal);
  }

  /** A drained lane has no rows to count, which is how rows deleted by hand are uncounted. */
  private void settle(Account account, int priority, long after, long through) {
    Lane lane = editNow(account, priority);
    lane.settle(after, through, journal);
    if (lane.isDrained() && !lane.totals().equals(Totals.NONE)) {
      recounts.add(
          "%s is owed no messages of priority %d, and not %d as was stored."
              .formatted(account, priority, lane.totals().messages()));
      recount(account, priority, Totals.NONE);
    }
  }

  @Override
  public void closeGap(int recipientId, Span gap) {
    Account account = ledger.account(gap.destinationId(), recipientId);
    if (account != null && account.lane(gap.priority()).skipSettled(gap.after()) < gap.through()) {
      settle(account, gap.priority(), gap.after(), gap.through());
      editNow(account.destination.own, gap.priority());
    }
  }

  /** An acked row's sequence must never pass to another message, though the row be refused. */
  @Override
  public void prepare(PreparedTransaction transaction) {
    for (PreparedAction action : transaction.actions()) {
      if (action instanceof PreparedAction.Ack ack) {
        Locator row = ack.row();
        Account account = ledger.account(row.destinationId(), ack.recipientId());
        if (account != null) {
          Lane lane = account.lane(row.priority());
          toWrite.put(lane, account);
          if (account.lacks(row)) {
            settle(account, row.priority(), lane.last(), row.sequence());
          }
        }
      }
    }
  }

  @Override
  public void sweep(Change.Sweep sweep) {
    deletedRows.add(sweep.row());
    if (ledger.hasHistory.test(sweep.destination())) {
      chronicle
          .finishes()
          .add(new Chronicle.Finish(sweep.row(), sweep.destination(), null, Ending.REMOVED));
      chronicle.keptRows().add(sweep.row());
    }
  }

  @Override
  public void createDestination(DestinationRow destination) {
    journal.put(
        ledger.destinations,
        destination.id(),
        new Accounts(destination, ledger.hasHistory.test(destination.name())));
  }

  @Override
  public void removeDestination(int destinationId) {
    Accounts destination = requireNonNull(ledger.destinations.get(destinationId));
    addedBytes -= destination.own.committed().bytes();
    journal.remove(ledger.destinations, destinationId);
    for (Account account : destination.all()) {
      close(account);
      neverWrite(account);
    }
  }

  @Override
  public void subscribe(SubscriptionRow subscription, boolean retroactive) {
    Accounts topic = requireNonNull(ledger.destinations.get(subscription.destinationId()));
    var account = new Account(topic, subscription);
    for (int priority = 0; retroactive && priority < Locator.PRIORITIES; priority++) {
      Lane rows = topic.own.lane(priority);
      long floor = topic.commonFloor(priority, other -> !other.closed);
      if (floor < rows.last()) {
        editNow(account, priority).inherit(floor, rows.last(), rows.totals(), journal);
      }
    }
    journal.put(topic.subscriptions, subscription.id(), account);
  }

  @Override
  public void learnNoLocal(SubscriptionRow subscription) {
    Account account = accountOf(subscription);
    SubscriptionRow before = account.subscription;
    account.subscription = subscription;
    journal.onUndo(() -> account.subscription = before);
  }

  /** A start counts no rows for a closed account, so its lanes must not lag. */
  @Override
  public void unsubscribe(SubscriptionRow subscription) {
    Account account = accountOf(subscription);
    close(account);
    Arrays.stream(account.lanes).forEach(lane -> toWrite.put(lane, account));
  }

  @Override
  public void forgetSubscription(SubscriptionRow subscription) {
    Account account = ledger.account(subscription.destinationId(), subscription.id());
    if (account != null) {
      journal.remove(account.destination.subscriptions, subscription.id());
      neverWrite(account);
    }
  }

  @Override
  public void forgetProducers() {
    Producers before = ledger.producers;
    ledger.producers = new Producers(List.of());
    journal.onUndo(() -> ledger.producers = before);
  }

  @Override
  public void addJob(JobRow job, Content content, @Nullable ProducerMark producer) {
    record(producer);
  }

  @Override
  public void removeJob(JobRow job, @Nullable String setAsideReason) {
    rowsSetAside += setAsideReason == null ? 0 : 1;
  }

  @Override
  public void setAside(Locator row, String reason) {
    rowsSetAside++;
  }

  @Override
  public void keepRefused(
      DestinationName destination, int priority, Content content, String reason) {
    rowsSetAside++;
  }

  // These change nothing that is owed.
  @Override
  public void rewrite(Locator row, Content content) {}

  @Override
  public void forgetDestination(int destinationId) {}

  @Override
  public void resolve(long transactionId) {}

  @Override
  public void updateJob(JobRow job) {}

  @Override
  public void takeFromOutbox(long id, @Nullable String rejection) {}

  @Override
  public void advanceRequest(long requestId, long ordinal, boolean sent) {}

  @Override
  public void introduce(Owner owner) {}

  @Override
  public void leaveCard(String card) {}

  @Override
  public void probe() {}

  private Account accountOf(SubscriptionRow subscription) {
    return requireNonNull(ledger.account(subscription.destinationId(), subscription.id()));
  }

  private void close(Account account) {
    boolean before = account.closed;
    account.closed = true;
    journal.onUndo(() -> account.closed = before);
  }

  private void neverWrite(Account account) {
    Arrays.stream(account.lanes).forEach(lane -> journal.remove(ledger.lagging, lane));
  }

  private Lane edit(Account account, int priority) {
    Lane lane = account.lane(priority);
    if (!ledger.lagging.containsKey(lane)) {
      journal.put(ledger.lagging, lane, account);
    }
    return lane;
  }

  private Lane editNow(Account account, int priority) {
    toWrite.put(account.lane(priority), account);
    return edit(account, priority);
  }

  /** Takes lanes off the lagging list, as they are to be written with the batch. */
  Map<Lane, Account> takeLanes(boolean all) {
    var lanes = new LinkedHashMap<>(all ? ledger.lagging : toWrite);
    lanes.keySet().removeIf(lane -> !ledger.lagging.containsKey(lane));
    lanes.forEach(
        (lane, account) -> {
          if (account.isTopicsOwn()) {
            long floor = account.destination.commonFloor(lane.priority, any -> true);
            settle(account, lane.priority, 0, floor);
          }
          if (account.subscription == null && (all || !account.isTopicsOwn())) {
            lane.markCountedThroughLast(journal);
          }
          if (account.subscription != null || lane.isCountedThroughLast()) {
            journal.remove(ledger.lagging, lane);
          }
        });
    return lanes;
  }
}
