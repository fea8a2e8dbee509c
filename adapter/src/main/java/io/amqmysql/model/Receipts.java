package io.amqmysql.model;

import java.util.ArrayList;
import java.util.List;

/**
 * Exactly which of a producer's recent sends have reached which destinations. A highest sequence
 * would not do: transactions and flow control let a later send commit before an earlier one.
 *
 * @param runs the least recently extended first
 */
public record Receipts(List<Run> runs) {
  /** Stands for all the destinations that a send was meant for, whichever they were. */
  public static final int EVERYWHERE = 0;

  public static final Receipts NONE = new Receipts(List.of());

  private static final int MAX_RUNS = 128;

  /** Consecutive sends that reached one destination. */
  public record Run(int destinationId, long first, long last) {}

  public boolean has(long sequence, int destinationId) {
    for (Run run : runs) {
      if (run.destinationId == destinationId && run.first <= sequence && sequence <= run.last) {
        return true;
      }
    }
    return false;
  }

  public Receipts with(ProducerMark mark) {
    var changed = new ArrayList<>(runs);
    if (mark.wholeSince() < mark.sequence()) {
      merge(changed, EVERYWHERE, mark.wholeSince(), mark.sequence() - 1);
    }
    merge(changed, mark.destinationId(), mark.sequence(), mark.sequence());
    // The newest send is the likeliest to come again, however many destinations it has.
    while (changed.size() > MAX_RUNS && changed.get(0).last != mark.sequence()) {
      changed.remove(0);
    }
    return new Receipts(changed);
  }

  private static void merge(List<Run> runs, int destinationId, long first, long last) {
    long from = first;
    long through = last;
    for (Run run : runs) {
      if (run.destinationId == destinationId && run.first <= last + 1 && first <= run.last + 1) {
        from = Math.min(from, run.first);
        through = Math.max(through, run.last);
      }
    }
    var merged = new Run(destinationId, from, through);
    runs.removeIf(
        run ->
            (destinationId == EVERYWHERE || run.destinationId == destinationId)
                && merged.first <= run.first
                && run.last <= merged.last);
    runs.add(merged);
  }
}
