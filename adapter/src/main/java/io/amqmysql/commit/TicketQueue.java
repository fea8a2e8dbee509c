package io.amqmysql.commit;

import io.amqmysql.tables.Chunks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The tickets that wait for a batch, in order. Not thread-safe. */
final class TicketQueue {
  private static final int MAX_BATCH_TICKETS = 4096;
  private static final int MAX_BATCH_BYTES = Chunks.MAX_BYTES;

  /** Each number of rows is a statement to prepare, so large batches end on a multiple of this. */
  private static final int SHAPE_STEP = 64;

  private final Deque<Ticket> ready = new ArrayDeque<>();
  final GatheredAcks gathered = new GatheredAcks();
  private int readyChanges;
  private int readyAwaited;

  /** Only sends may overtake the gathering acks. */
  void add(Ticket ticket) {
    if (ticket.adds == 0 || ticket.adds < ticket.changes.size()) {
      releaseGathered();
    }
    ready.add(ticket);
    readyChanges += ticket.changes.size();
  }

  void markAwaited(Ticket ticket) {
    if (!ticket.taken && !ticket.awaited) {
      ticket.awaited = true;
      readyAwaited++;
    }
  }

  int readyAwaited() {
    return readyAwaited;
  }

  /** Gathered acks do not count: they would end every wait for senders. */
  int readyChanges() {
    return readyChanges;
  }

  boolean isEmpty() {
    return ready.isEmpty() && gathered.isEmpty();
  }

  void releaseGathered() {
    while (!gathered.isEmpty()) {
      releasePortion();
    }
  }

  void releasePortion() {
    ready.addAll(gathered.takePortion());
  }

  boolean hasReady() {
    return !ready.isEmpty();
  }

  List<Ticket> takeBatch() {
    int count = 0;
    int adds = 0;
    long bytes = 0;
    int evenCount = 0;
    for (Ticket ticket : ready) {
      adds += ticket.adds;
      bytes += ticket.sizeBytes;
      if (count > 0
          && (count == MAX_BATCH_TICKETS || adds > Chunks.MAX_ROWS || bytes > MAX_BATCH_BYTES)) {
        break;
      }
      count++;
      evenCount = adds > 0 && adds % SHAPE_STEP == 0 ? count : evenCount;
    }
    var batch = new ArrayList<Ticket>(count);
    for (int i = evenCount > 0 ? evenCount : count; i > 0; i--) {
      Ticket ticket = ready.remove();
      ticket.taken = true;
      readyChanges -= ticket.gathered ? 0 : ticket.changes.size();
      readyAwaited -= ticket.awaited ? 1 : 0;
      batch.add(ticket);
    }
    return batch;
  }

  List<Ticket> takeAll() {
    releaseGathered();
    var all = List.copyOf(ready);
    ready.clear();
    return all;
  }
}
