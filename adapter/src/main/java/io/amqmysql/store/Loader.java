package io.amqmysql.store;

import static java.util.Objects.requireNonNull;

import io.amqmysql.codec.Selector;
import io.amqmysql.ledger.Draft;
import io.amqmysql.ledger.Ledger;
import io.amqmysql.model.Backlog;
import io.amqmysql.model.DestinationRow;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.PreparedTransaction;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.ProducerRow;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.SubscriptionRow;
import io.amqmysql.tables.Span;
import io.amqmysql.tables.Tables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rebuilds the stores at a start, from the checkpoint and the few rows beyond it. */
final class Loader {
  private static final int SPANS_PER_READ = 200;

  private final Shared shared;

  private final Tables tables;

  Loader(Shared shared, Tables tables) {
    this.shared = shared;

    this.tables = tables;
  }

  void load(Destinations destinations, JobBook jobs) throws IOException {
    List<DestinationRow> stored = shared.rows().readCurrent(tables.destinations::readAll);
    List<SubscriptionRow> subscriptions = shared.rows().readCurrent(tables.subscriptions::readAll);
    shared.lastId().set(shared.rows().readCurrent(tables.store::read).lastId());
    stored.forEach(row -> shared.lastId().accumulateAndGet(row.id(), Math::max));
    subscriptions.forEach(row -> shared.lastId().accumulateAndGet(row.id(), Math::max));

    // Rows whose destination was never stored must not turn up in a new one.
    shared
        .lastId()
        .accumulateAndGet(shared.rows().readCurrent(tables.pages::lastDestinationId), Math::max);

    var recount = new Recount(shared.rows(), subscriptions);
    List<LaneRow> lanes = recount.corrected(shared.rows().readCurrent(tables.checkpoints::readAll));
    Map<Key, Backlog> backlogs = restoreLedger(stored, subscriptions, lanes);
    shared.sequencer().submit(recount.writes());
    shared.sequencer().wake();
    Map<Integer, List<SubscriptionRow>> byTopic =
        subscriptions.stream().collect(Collectors.groupingBy(SubscriptionRow::destinationId));
    var namesakes = new Namesakes(destinations, stored);
    for (DestinationRow row : stored) {
      if (row.removed()) {
        shared.sweeper().sweepDestination(row.id());
      } else if (destinations.restore(
              namesakes.distinct(row), requireNonNull(backlogs.get(new Key(row.id(), 0))))
          instanceof TopicStore topic) {
        restoreSubscriptions(topic, byTopic.getOrDefault(row.id(), List.of()), backlogs);
      }
    }

    jobs.load();
    for (PreparedTransaction prepared : shared.rows().readCurrent(tables.prepared::readAll)) {
      var recovered = new RecoveredTransaction(shared, destinations, jobs, prepared);
      shared.transactions().continueAfter(prepared.id());
      if (prepared.formatId() == UnheardAcks.FORMAT_ID) {
        shared.unheardAcks().resume(prepared, recovered.applyAcks());
      } else {
        shared.transactions().restore(prepared, recovered);
      }
    }
    namesakes.mergeQueues();
  }

  private record Key(int destinationId, int recipientId) {}

  private Map<Key, Backlog> restoreLedger(
      List<DestinationRow> stored, List<SubscriptionRow> subscriptions, List<LaneRow> lanes)
      throws IOException {
    List<ProducerRow> producers = shared.rows().readCurrent(tables.producers::readAll);
    List<Uncounted> uncounted = readUncounted(stored, lanes);
    Ledger ledger = shared.ledger();
    return shared
        .sequencer()
        .askLedger(
            () -> {
              ledger.restore(stored, subscriptions, lanes, producers);
              Draft draft = ledger.draft(List.of());
              for (Uncounted row : uncounted) {
                draft.add(row.locator());
                draft.record(row.producer());
              }
              draft.keep();
              var backlogs = new HashMap<Key, Backlog>();
              Stream.concat(
                      stored.stream().map(row -> new Key(row.id(), 0)),
                      subscriptions.stream().map(row -> new Key(row.destinationId(), row.id())))
                  .forEach(
                      key ->
                          ledger
                              .backlog(key.destinationId(), key.recipientId())
                              .ifPresent(backlog -> backlogs.put(key, backlog)));
              return backlogs;
            });
  }

  private record Uncounted(Locator locator, @Nullable ProducerMark producer) {}

  private List<Uncounted> readUncounted(List<DestinationRow> stored, List<LaneRow> lanes)
      throws IOException {
    var countedThrough = new LinkedHashMap<Integer, long[]>();
    stored.stream()
        .filter(row -> !row.removed())
        .forEach(row -> countedThrough.put(row.id(), new long[Backlog.PRIORITIES]));
    for (LaneRow lane : lanes) {
      long[] through = countedThrough.get(lane.destinationId());
      if (through != null && lane.recipientId() == Recipient.DESTINATION.id()) {
        through[lane.priority()] = lane.countedThrough();
      }
    }
    var spans = new ArrayList<Span>();
    countedThrough.forEach(
        (id, through) ->
            IntStream.range(0, Backlog.PRIORITIES)
                .forEach(
                    priority ->
                        spans.add(new Span(id, priority, through[priority], Long.MAX_VALUE))));
    var uncounted = new ArrayList<Uncounted>();
    for (int from = 0; from < spans.size(); from += SPANS_PER_READ) {
      for (MessageRow row :
          shared
              .rows()
              .envelopes(spans.subList(from, Math.min(from + SPANS_PER_READ, spans.size())))) {
        uncounted.add(
            new Uncounted(
                row.locator(),
                Resends.markOf(requireNonNull(row.payload()), row.locator().destinationId())));
      }
    }
    return uncounted;
  }

  private void restoreSubscriptions(
      TopicStore topic, List<SubscriptionRow> rows, Map<Key, Backlog> backlogs) throws IOException {
    var subscriptions = new ArrayList<Subscription>();
    for (SubscriptionRow row : rows) {
      Backlog backlog = requireNonNull(backlogs.get(new Key(row.destinationId(), row.id())));
      topic.continueAfter(
          IntStream.range(0, Backlog.PRIORITIES)
              .mapToLong(backlog::last)
              .reduce(row.createdAfter(), Math::max));
      if (row.removed()) {
        shared.sweeper().sweepSubscription(row.destinationId(), backlog);
      } else {
        subscriptions.add(new Subscription(row, new Selector(row.selector()), backlog));
      }
    }
    topic.subscriptions.put(subscriptions);
  }
}
