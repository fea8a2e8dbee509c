package io.amqmysql.store;

import io.amqmysql.model.Change;
import io.amqmysql.model.Lane;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.SubscriptionRow;
import io.amqmysql.model.Totals;
import io.amqmysql.tables.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Corrects stored counts that cannot be right, as after a delete by hand. */
final class Recount {
  private static final Logger LOG = LoggerFactory.getLogger(Recount.class);
  private static final int PAGE_ROWS = 10_000;

  private final StoredRows rows;
  private final Map<Integer, Recipient> recipients = new HashMap<>();
  private final List<Step> writes = new ArrayList<>();

  Recount(StoredRows rows, List<SubscriptionRow> subscriptions) {
    this.rows = rows;
    subscriptions.forEach(row -> recipients.put(row.id(), row.recipient()));
  }

  List<LaneRow> corrected(List<LaneRow> stored) throws IOException {
    var lanes = new ArrayList<LaneRow>();
    for (LaneRow row : stored) {
      lanes.add(row.lane().hasPlausibleCount() ? row : recount(row));
    }
    return lanes;
  }

  /** What brings the checkpoint up to date with the corrections. */
  List<Step> writes() {
    return writes;
  }

  private LaneRow recount(LaneRow stored) throws IOException {
    Lane lane = stored.lane();
    Recipient recipient = recipients.getOrDefault(stored.recipientId(), Recipient.DESTINATION);
    Totals found = Totals.NONE;
    for (long after = lane.floor(); after < lane.last(); ) {
      StoredRows.Page page =
          rows.keys(
              new Span(stored.destinationId(), stored.priority(), after, lane.last()),
              recipient,
              PAGE_ROWS);
      for (MessageRow row : page.rows()) {
        if (lane.owes(row.locator().sequence())) {
          found = found.plus(new Totals(1, row.locator().sizeBytes()));
        }
      }
      after = page.through();
    }
    if (found.messages() != lane.totals().messages()) {
      LOG.warn(
          "Destination {}, recipient {} is owed {} messages of priority {}, and not {} as was stored. The count is corrected.",
          stored.destinationId(),
          stored.recipientId(),
          found.messages(),
          stored.priority(),
          lane.totals().messages());
    }
    Lane recounted = lane.recounted(found);
    recounted.settle(0, found.messages() == 0 ? lane.last() : 0);
    writes.add(
        Step.of(
            new Change.Settle(
                stored.destinationId(),
                stored.recipientId(),
                stored.priority(),
                0,
                recounted.floor())));
    return new LaneRow(
        stored.destinationId(),
        stored.recipientId(),
        stored.priority(),
        recounted,
        stored.countedThrough());
  }
}
