package io.amqmysql.ledger;

import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.ProducerRow;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last stored send of the most recent producers. */
final class Producers {
  static final int CAPACITY = 4096;

  private final Map<String, ProducerRow> leastRecentFirst = new LinkedHashMap<>();
  private final Set<String> unwritten = new HashSet<>();
  private final Deque<Integer> freeSlots = new ArrayDeque<>();
  private long recency;

  Producers(List<ProducerRow> stored) {
    var used = new HashSet<Integer>();
    for (ProducerRow row : stored) {
      leastRecentFirst.put(row.producerId(), row);
      recency = Math.max(recency, row.recency());
    }
    leastRecentFirst.values().forEach(row -> used.add(row.slot()));
    IntStream.range(0, CAPACITY).filter(slot -> !used.contains(slot)).forEach(freeSlots::add);
  }

  @Nullable ProducerRow find(String producerId) {
    return leastRecentFirst.get(producerId);
  }

  /** The order of calls does not matter to the result, so a start can replay them in any. */
  void record(ProducerMark mark, List<Runnable> undo) {
    String id = mark.producerId();
    ProducerRow known = leastRecentFirst.get(id);
    if (known != null && mark.sequence() < known.sequence()) {
      return; // A move or a redelivery of an old message.
    }
    Set<Integer> reached = Set.of(mark.destinationId());

    if (known != null && mark.sequence() == known.sequence()) {
      reached = new HashSet<>(known.reached());
      reached.add(mark.destinationId());
    }
    int slot = known != null ? known.slot() : takeSlot(undo);
    leastRecentFirst.remove(id);
    leastRecentFirst.put(id, new ProducerRow(slot, ++recency, id, mark.sequence(), reached));
    unwritten.add(id);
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
