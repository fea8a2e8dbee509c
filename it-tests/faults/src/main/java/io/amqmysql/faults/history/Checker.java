package io.amqmysql.faults.history;

import io.amqmysql.faults.history.Event.Began;
import io.amqmysql.faults.history.Event.Delivered;
import io.amqmysql.faults.history.Event.Item;
import io.amqmysql.faults.history.Event.Outcome;
import io.amqmysql.faults.history.Event.Receipt;
import io.amqmysql.faults.history.Violation.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Judges a finished history, knowing nothing of brokers or stores. It relies on each reader having
 * one consumer at a time, and on that consumer having emptied it at the end.
 */
public final class Checker {
  private final Map<String, List<Event.Subscribed>> readers = new HashMap<>();
  private final Map<String, Event.Promise> promises = new HashMap<>();
  private final Map<Long, Operation> operations = new LinkedHashMap<>();
  private final Map<Item, Operation> senders = new HashMap<>();
  // In the order of each receipt's first delivery.
  private final Map<Receipt, Delivery> lastDeliveries = new LinkedHashMap<>();
  private final Set<Item> rejected = new HashSet<>();
  private final Set<Receipt> finished = new HashSet<>();
  private final List<Violation> violations = new ArrayList<>();

  private static final class Operation {
    final Began began;
    final List<Delivery> acked = new ArrayList<>();
    Outcome outcome = Outcome.UNKNOWN;

    Operation(Began began) {
      this.began = began;
    }
  }

  private static final class Delivery {
    final Delivered event;
    final List<Operation> acks = new ArrayList<>();
    boolean repeated;

    Delivery(Delivered event) {
      this.event = event;
    }

    boolean hasAck(Outcome outcome) {
      return acks.stream().anyMatch(ack -> ack.outcome == outcome);
    }
  }

  private Checker() {}

  public static List<Violation> check(List<Event> history) {
    var checker = new Checker();
    history.forEach(checker::replay);
    checker.checkFirstDeliveries();
    checker.operations.values().forEach(checker::checkOperation);
    return List.copyOf(checker.violations);
  }

  private void replay(Event event) {
    if (event instanceof Event.Subscribed subscribed) {
      readers
          .computeIfAbsent(subscribed.destination(), destination -> new ArrayList<>())
          .add(subscribed);
      promises.put(subscribed.reader(), subscribed.promise());
    } else if (event instanceof Began began) {
      begin(began);
    } else if (event instanceof Event.Ended ended) {
      known(operations, ended.operation()).outcome = ended.outcome();
    } else if (event instanceof Delivered delivered) {
      deliver(delivered);
    } else if (event instanceof Event.Finished row && !finished.add(row.receipt())) {
      report(Kind.HISTORY, row.receipt() + " is there twice");
    } else if (event instanceof Event.HistoryEnded end) {
      checkFinished(end);
    } else if (event instanceof Event.Rejected row) {
      rejected.add(row.item());
    } else if (event instanceof Event.DuplicateRows duplicate) {
      report(Kind.STORED_TWICE, duplicate.message());
    } else if (event instanceof Event.RowsLeft left) {
      report(Kind.ROWS_LEFT, left.rows() + " in " + left.table());
    } else if (event instanceof Event.Stalled stalled) {
      report(Kind.STALLED, stalled.waitingFor());
    }
  }

  private void begin(Began began) {
    var operation = new Operation(began);
    operations.put(began.operation(), operation);
    began.sends().forEach(item -> senders.put(item, operation));
    for (var receipt : began.acks()) {
      var delivery = known(lastDeliveries, receipt);
      delivery.acks.add(operation);
      operation.acked.add(delivery);
    }
  }

  private void deliver(Delivered delivered) {
    var previous = lastDeliveries.put(delivered.receipt(), new Delivery(delivered));
    if (previous == null) {
      return;
    }
    boolean sameCopy = previous.event.brokerInTime() == delivered.brokerInTime();
    // Where a second copy is allowed, it says nothing of the ack of the first.
    previous.repeated =
        sameCopy || promises.get(delivered.receipt().reader()) != Event.Promise.AT_LEAST_ONCE;
    if (previous.repeated && previous.hasAck(Outcome.CONFIRMED)) {
      report(sameCopy ? Kind.REDELIVERED : Kind.STORED_TWICE, delivered.receipt());
    }
  }

  /** An unconfirmed send may land at any time, so only confirmed ones have an order to keep. */
  private void checkFirstDeliveries() {
    var latest = new HashMap<List<String>, Item>();
    for (var receipt : lastDeliveries.keySet()) {
      var item = receipt.item();
      var sender = senders.get(item);
      if (sender == null
          || sender.outcome == Outcome.ROLLED_BACK
          || receiptsOf(item).noneMatch(receipt::equals)) {
        report(Kind.PHANTOM, receipt);
      } else if (sender.outcome == Outcome.CONFIRMED
          && promises.get(receipt.reader()) == Event.Promise.ONCE_IN_ORDER) {
        var previous = latest.put(List.of(receipt.reader(), item.producer()), item);
        if (previous != null && previous.number() > item.number()) {
          report(Kind.OUT_OF_ORDER, receipt + " came after " + previous);
        }
      }
    }
  }

  private void checkFinished(Event.HistoryEnded end) {
    for (var receipt : finished) {
      var last = lastDeliveries.get(receipt);
      if (last == null || !(last.hasAck(Outcome.CONFIRMED) || last.hasAck(Outcome.UNKNOWN))) {
        report(Kind.HISTORY, receipt + " is there, and was not acked");
      }
    }
    var absent =
        lastDeliveries.keySet().stream()
            .filter(
                receipt ->
                    end.readers().contains(receipt.reader())
                        && isConfirmed(receipt.item())
                        && !finished.contains(receipt))
            .toList();
    if (absent.size() > end.missed()) {
      report(
          Kind.HISTORY,
          "it lacks %d, such as %s, and admits to %d"
              .formatted(absent.size(), absent.get(0), end.missed()));
    }
  }

  private void checkOperation(Operation operation) {
    if (operation.outcome == Outcome.CONFIRMED) {
      receiptsOf(operation).forEach(this::checkConsumed);
    }
    if (operation.began.transaction() && operation.outcome != Outcome.ROLLED_BACK) {
      checkWholeOrAbsent(operation);
    }
  }

  private void checkConsumed(Receipt receipt) {
    var last = lastDeliveries.get(receipt);
    if (last == null) {
      report(Kind.LOST, receipt);
    } else if (!last.hasAck(Outcome.CONFIRMED) && !last.hasAck(Outcome.UNKNOWN)) {
      report(Kind.LOST, receipt + " was not acked, and never came again");
    }
  }

  /** An unconfirmed message can vanish without an ack, so its absence proves nothing. */
  private void checkWholeOrAbsent(Operation transaction) {
    var sendsApplied = receiptsOf(transaction).map(lastDeliveries::containsKey);
    var acksApplied =
        transaction.acked.stream()
            .filter(delivery -> isConfirmed(delivery.event.receipt().item()))
            .map(delivery -> !delivery.repeated);
    if (Stream.concat(sendsApplied, acksApplied).distinct().count() > 1) {
      report(Kind.PARTIAL_TRANSACTION, transaction.began);
    }
  }

  private boolean isConfirmed(Item item) {
    var sender = senders.get(item);
    return sender != null && sender.outcome == Outcome.CONFIRMED;
  }

  private Stream<Receipt> receiptsOf(Operation operation) {
    return operation.began.sends().stream().flatMap(this::receiptsOf);
  }

  private Stream<Receipt> receiptsOf(Item item) {
    return known(readers, item.destination()).stream()
        .filter(reader -> item.number() % reader.step() == 0 && !rejected.contains(item))
        .map(reader -> new Receipt(reader.reader(), item));
  }

  private void report(Kind kind, Object detail) {
    violations.add(new Violation(kind, detail.toString()));
  }

  private static <K, V> V known(Map<K, V> map, K key) {
    var value = map.get(key);
    if (value == null) {
      throw new IllegalArgumentException("The history uses " + key + " without introducing it");
    }
    return value;
  }
}
