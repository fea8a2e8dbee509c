package io.amqmysql.commit;

import io.amqmysql.tables.Chunks;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The tickets that wait for a batch, in order. Not thread-safe. */
final class TicketQueue {
  private static final int MAX_BATCH_TICKETS = 4096;
  private static final int MAX_BATCH_BYTES = Chunks.MAX_BYTES;

  /** What others may have to wait behind while a queue is purged: about 15 ms of deletes. */
  private static final int PORTION_TICKETS = 1024;

  private static final int PORTION_BYTES = MAX_BATCH_BYTES / 2;

  /** Enough to keep the writer busy while a consumer's next page is read. */
  private static final int MAX_GATHERED_PORTIONS = 4;

  private static final long GATHER_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /** Each number of rows is a statement to prepare, so large batches end on a multiple of this. */
  private static final int SHAPE_STEP = 64;

  private final Deque<Ticket> ready = new ArrayDeque<>();

  /** Acks that nobody waits for. They gather here, so that most batches are sends alone. */
  private final Deque<Ticket> gathering = new ArrayDeque<>();

  private long gatheringSinceNanos;
  private long gatheredBytes;
  private volatile boolean gatheringFull;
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

  /** Returns whether the gathered acks may now be due sooner. */
  boolean gather(Ticket ticket) {
    if (gathering.isEmpty()) {
      gatheringSinceNanos = System.nanoTime();
    }
    gathering.add(ticket);
    gatheredBytes += ticket.sizeBytes;
    gatheringFull = hasGathered(MAX_GATHERED_PORTIONS);
    return gathering.size() == 1 || hasGathered(1);
  }

  private boolean hasGathered(int portions) {
    return gathering.size() >= portions * PORTION_TICKETS
        || gatheredBytes >= (long) portions * PORTION_BYTES;
  }

  /** For any thread. */
  boolean isGatheringFull() {
    return gatheringFull;
  }

  boolean isEmpty() {
    return ready.isEmpty() && gathering.isEmpty();
  }

  /** Long.MAX_VALUE while nothing gathers. */
  long nanosUntilGatheredAreDue() {
    if (gathering.isEmpty()) {
      return Long.MAX_VALUE;
    }
    return hasGathered(1) ? 0 : GATHER_NANOS - (System.nanoTime() - gatheringSinceNanos);
  }

  void releaseGathered() {
    while (!gathering.isEmpty()) {
      releasePortion();
    }
  }

  void releasePortion() {
    long bytesToKeep = gatheredBytes - PORTION_BYTES;
    for (int i = 0;
        i < PORTION_TICKETS && !gathering.isEmpty() && gatheredBytes > bytesToKeep;
        i++) {
      Ticket ticket = gathering.remove();
      ticket.gathered = true;
      gatheredBytes -= ticket.sizeBytes;
      ready.add(ticket);
    }
    gatheringFull = hasGathered(MAX_GATHERED_PORTIONS);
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
