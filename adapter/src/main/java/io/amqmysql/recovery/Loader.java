package io.amqmysql.recovery;

import static java.util.Objects.requireNonNull;

import io.amqmysql.backlog.Account;
import io.amqmysql.backlog.Lane;
import io.amqmysql.backlog.Ledger;
import io.amqmysql.model.Catalog;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.PreparedTransaction;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.Span;
import io.amqmysql.model.Totals;
import io.amqmysql.order.Ack;
import io.amqmysql.order.Transactions;
import io.amqmysql.order.UnheardAcks;
import io.amqmysql.paging.StoredRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the checkpoint, the few rows beyond it and the prepared transactions. */
record Loader(StoredRows rows, Ledger ledger, Translator translator) {
  private static final Logger LOG = LoggerFactory.getLogger(Loader.class);

  private static final int RECOUNT_ROWS = 10_000;

  void loadLedger(Catalog stored) throws IOException {
    var countedThrough = new LinkedHashMap<Integer, long[]>();
    stored.destinations().stream()
        .filter(row -> !row.removed())
        .forEach(row -> countedThrough.put(row.id(), new long[Locator.PRIORITIES]));
    for (LaneRow lane : stored.lanes()) {
      long[] through = countedThrough.get(lane.destinationId());
      if (through != null && lane.recipientId() == Recipient.DESTINATION.id()) {
        through[lane.priority()] = lane.countedThrough();
      }
    }
    var spans = new ArrayList<Span>();
    countedThrough.forEach(
        (id, through) -> {
          for (int priority = 0; priority < Locator.PRIORITIES; priority++) {
            spans.add(new Span(id, priority, through[priority], Long.MAX_VALUE));
          }
        });
    var beyond = new LinkedHashMap<Locator, Optional<ProducerMark>>();
    for (MessageRow row : rows.envelopes(spans)) {
      ProducerMark mark =
          translator.markOf(requireNonNull(row.payload()), row.locator().destinationId());
      beyond.put(row.locator(), Optional.ofNullable(mark));
    }
    ledger.restore(stored, recount(stored), beyond);
  }

  /** Counts the rows of lanes whose stored count cannot be right, as after a delete by hand. */
  private Map<LaneRow, Totals> recount(Catalog stored) throws IOException {
    var recipients = new HashMap<Integer, Recipient>();
    stored.subscriptions().forEach(row -> recipients.put(row.id(), row.recipient()));
    var found = new LinkedHashMap<LaneRow, Totals>();
    for (LaneRow row : stored.lanes()) {
      if (!new Lane(row).hasPlausibleCount()) {
        found.put(
            row, count(row, recipients.getOrDefault(row.recipientId(), Recipient.DESTINATION)));
      }
    }
    return found;
  }

  private Totals count(LaneRow stored, Recipient recipient) throws IOException {
    var lane = new Lane(stored);
    Totals found = Totals.NONE;
    for (long after = lane.floor(); after < lane.last(); ) {
      StoredRows.Page page =
          rows.keys(
              new Span(stored.destinationId(), stored.priority(), after, lane.last()),
              recipient,
              RECOUNT_ROWS);
      for (MessageRow row : page.rows()) {
        found = lane.owes(row.locator().sequence()) ? found.with(row.locator()) : found;
      }
      after = page.through();
    }
    if (found.messages() != stored.owed().messages()) {
      LOG.warn(
          "Destination {}, recipient {} is owed {} messages of priority {}, and not {} as was stored. The count is corrected.",
          stored.destinationId(),
          stored.recipientId(),
          found.messages(),
          stored.priority(),
          stored.owed().messages());
    }
    return found;
  }

  void loadPrepared(Catalog stored, Transactions transactions, UnheardAcks unheardAcks)
      throws IOException {
    for (PreparedTransaction prepared : stored.prepared()) {
      transactions.continueAfter(prepared.id());
      if (prepared.formatId() == UnheardAcks.FORMAT_ID) {
        unheardAcks.resume(prepared, acksOf(prepared));
      } else {
        transactions.restore(
            translator.idOf(prepared),
            new Transactions.Recovered(prepared, acksOf(prepared), translator));
      }
    }
  }

  /** Leaves out repeats, and acks whose destination, subscription or row is gone. */
  private List<Ack> acksOf(PreparedTransaction prepared) throws IOException {
    var vague = new HashMap<Span, Ack>();
    var acks = new LinkedHashMap<Ack.Key, Ack>();
    synchronized (ledger.lock) {
      for (PreparedAction action : prepared.actions()) {
        if (action instanceof PreparedAction.Ack stored) {
          Account account = ledger.account(stored.row().destinationId(), stored.recipientId());
          if (account != null && account.owes(stored.row())) {
            var ack = new Ack(account, stored.row(), stored.messageId(), stored.ending(), () -> {});
            acks.put(ack.key(), ack);
            if (account.lane(ack.row().priority()).isVagueAbout(ack.row().sequence())) {
              vague.put(Span.of(ack.row()), ack);
            }
          }
        }
      }
    }
    rows.envelopes(List.copyOf(vague.keySet()))
        .forEach(row -> vague.remove(Span.of(row.locator())));
    vague.values().forEach(gone -> acks.remove(gone.key()));
    return List.copyOf(acks.values());
  }
}
