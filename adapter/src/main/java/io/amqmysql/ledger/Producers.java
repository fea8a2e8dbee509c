package io.amqmysql.ledger;

import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.ProducerRow;
import io.amqmysql.model.Receipts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The recent stored sends of the most recent producers. */
final class Producers {
  static final int CAPACITY = ProducerRow.SLOTS;

  private final Map<String, ProducerRow> leastRecentFirst = new LinkedHashMap<>();
  private final Set<String> unwritten = new HashSet<>();
  private final Deque<Integer> freeSlots = new ArrayDeque<>();
  private long recency;

  /** As committed, for other threads to read, and the producers for which that may be outdated. */
  private final Map<String, Receipts> published = new ConcurrentHashMap<>();

  private final Set<String> unpublished = new HashSet<>();

  Producers(List<ProducerRow> stored) {
    var used = new HashSet<Integer>();
    for (ProducerRow row : stored) {
      leastRecentFirst.put(row.producerId(), row);
      published.put(row.producerId(), row.receipts());
      recency = Math.max(recency, row.recency());
    }
    leastRecentFirst.values().forEach(row -> used.add(row.slot()));
    IntStream.range(0, CAPACITY).filter(slot -> !used.contains(slot)).forEach(freeSlots::add);
  }

  Receipts committed(String producerId) {
    return published.getOrDefault(producerId, Receipts.NONE);
  }

  void publish() {
    for (String id : unpublished) {
      ProducerRow row = leastRecentFirst.get(id);
      published.compute(id, (unused, before) -> row == null ? null : row.receipts());
    }
    unpublished.clear();
  }

  /** The order of calls does not matter to the result, so a start can replay them in any. */
  void record(ProducerMark mark, List<Runnable> undo) {
    String id = mark.producerId();
    ProducerRow known = leastRecentFirst.get(id);
    Receipts receipts = (known == null ? Receipts.NONE : known.receipts()).with(mark);
    int slot = known != null ? known.slot() : takeSlot(undo);
    leastRecentFirst.remove(id);
    leastRecentFirst.put(id, new ProducerRow(slot, ++recency, id, receipts));
    unwritten.add(id);
    unpublished.add(id);
    undo.add(
        known == null ? () -> leastRecentFirst.remove(id) : () -> leastRecentFirst.put(id, known));
  }

  private int takeSlot(List<Runnable> undo) {
    Integer free = freeSlots.poll();
    if (free != null) {
      undo.add(() -> freeSlots.push(free));
      return free;
    }
    ProducerRow evicted = leastRecentFirst.values().iterator().next();
    leastRecentFirst.remove(evicted.producerId());
    unpublished.add(evicted.producerId());
    undo.add(() -> leastRecentFirst.put(evicted.producerId(), evicted));
    return evicted.slot();
  }

  List<ProducerRow> unwritten() {
    return unwritten.stream().flatMap(id -> Stream.ofNullable(leastRecentFirst.get(id))).toList();
  }

  void markWritten() {
    unwritten.clear();
  }
}
