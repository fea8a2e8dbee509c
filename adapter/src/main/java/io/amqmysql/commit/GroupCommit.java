package io.amqmysql.commit;

import io.amqmysql.model.Change;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits tickets in the order of their submission. While one batch is in flight the next gathers,
 * so batches grow with the load. Nothing delays a lone send.
 */
public final class GroupCommit implements AutoCloseable {

  private static final long MAX_WAITING_BYTES = 8 << 20;
  private static final int MAX_WAITING_TICKETS = 8192;

  private final BatchWriter writer;
  private final long heartbeatNanos;
  private final Consumer<HaltedException> onHalt;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private final Condition room = lock.newCondition();
  private final TicketQueue queue = new TicketQueue();
  private final Linger linger = new Linger();
  private final AtomicInteger waitingThreads = new AtomicInteger();
  private final AtomicLong waitingBytes = new AtomicLong();
  private final AtomicInteger waitingTickets = new AtomicInteger();

  /** Whether some thread holds the turn to use the writer. */
  private boolean writing;

  private boolean closing;
  private volatile @Nullable HaltedException halted;

  public GroupCommit(BatchWriter writer, long heartbeatMillis, Consumer<HaltedException> onHalt) {
    this.writer = writer;
    this.heartbeatNanos = TimeUnit.MILLISECONDS.toNanos(heartbeatMillis);
    this.onHalt = onHalt;
  }

  public void start() {
    Threads.start("writer", this::writeInBackground);
  }

  /**
   * Queues changes that commit together. Follow with {@link Ticket#await} or {@link #wake}. With no
   * changes, the ticket is done once everything before it is.
   */
  public Ticket submit(List<Change> changes, Ticket.Outcome outcome) {
    return enqueue(new Ticket(this, changes, outcome), false);
  }

  /** Queues a change that nobody waits for, to be written within a few milliseconds. */
  public void submitSoon(Change change) {
    enqueue(new Ticket(this, List.of(change), Ticket.Outcome.IGNORED), true);
  }

  private Ticket enqueue(Ticket ticket, boolean gathers) {
    lock.lock();
    try {
      if (halted == null) {
        waitingBytes.addAndGet(ticket.heapBytes);
        waitingTickets.incrementAndGet();
        if (!gathers) {
          queue.add(ticket);
        } else if (queue.gathered.add(ticket) && !writing) {
          work.signal();
        }
        return ticket;
      }
    } finally {
      lock.unlock();
    }
    ticket.settle(halted);
    return ticket;
  }

  /** Has the background thread write what is queued. */
  public void wake() {
    locked(
        () -> {
          if (!writing) {
            work.signal();
          }
        });
  }

  /** Holds a submitter back while much is waiting, so that a slow database bounds the memory. */
  public void awaitRoom() {
    if (isFull()) {
      locked(
          () -> {
            while (isFull() && halted == null) {
              queue.releaseGathered();
              work.signal();
              room.awaitUninterruptibly();
            }
          });
    }
  }

  /**
   * Precedes {@link #submitSoon}, so that a flood of acks queues behind itself, not before others.
   */
  public void awaitRoomToGather() {
    awaitRoom();
    if (queue.gathered.isFull()) {
      locked(
          () -> {
            while (queue.gathered.isFull()) {
              room.awaitUninterruptibly();
            }
          });
    }
  }

  private boolean isFull() {
    return waitingBytes.get() > MAX_WAITING_BYTES || waitingTickets.get() > MAX_WAITING_TICKETS;
  }

  public long waitingBytes() {
    return waitingBytes.get();
  }

  public int waitingTickets() {
    return waitingTickets.get();
  }

  public boolean isHalted() {
    return halted != null;
  }

  void await(Ticket ticket, CompletableFuture<?> done) {
    waitingThreads.incrementAndGet();
    try {
      writeIfDue(ticket);
      done.join();
    } finally {
      waitingThreads.decrementAndGet();
    }
  }

  private void writeIfDue(Ticket awaited) {
    List<Ticket> batch;
    lock.lock();
    try {
      queue.markAwaited(awaited);
      linger.saw(waitingThreads.get());
      if (writing || !queue.hasReady()) {
        return;
      }
      if (lingerNanos() > 0) {
        if (queue.readyAwaited() == 1) {
          work.signal(); // The background thread keeps the time.
        }
        return;
      }
      batch = takeTurn();
    } finally {
      lock.unlock();
    }
    useTurn(batch, () -> writer.write(batch));
  }

  private void writeInBackground() {
    try {
      while (halted == null) {
        List<Ticket> batch = awaitTurn();
        if (halted != null) {
          return;
        } else if (!batch.isEmpty()) {
          useTurn(batch, () -> writer.write(batch));
        } else if (closing) {
          useTurn(batch, this::finish);
        } else {
          useTurn(batch, writer::heartbeat);
        }
      }
    } finally {
      writer.release();
      ended.complete(true);
    }
  }

  private void finish() throws HaltedException {
    writer.finish();
    throw HaltedException.stopped(null);
  }

  /** An empty batch means that it is time for a heartbeat, or for the end. */
  private List<Ticket> awaitTurn() {
    lock.lock();
    try {
      while (true) {
        long waitNanos = writing ? heartbeatNanos : nanosUntilWork();
        if (waitNanos <= 0) {
          return takeTurn();
        }
        try {
          work.awaitNanos(waitNanos);
        } catch (InterruptedException e) {
          closing = true;
        }
      }
    } finally {
      lock.unlock();
    }
  }

  private long lingerNanos() {
    return linger.nanosLeft(queue.readyAwaited(), queue.readyChanges());
  }

  private long nanosUntilWork() {
    if (closing || halted != null) {
      return 0;
    }
    if (queue.hasReady()) {
      return lingerNanos();
    }
    long untilHeartbeat = heartbeatNanos - (System.nanoTime() - writer.lastCommitNanos());
    return Math.min(untilHeartbeat, queue.gathered.nanosUntilDue());
  }

  private List<Ticket> takeTurn() {
    writing = true;
    linger.turnStarted(waitingThreads.get());
    if (closing || queue.gathered.nanosUntilDue() <= 0) {
      queue.releasePortion();
      room.signalAll();
    }
    return queue.takeBatch();
  }

  private interface Write {
    void run() throws HaltedException;
  }

  private void useTurn(List<Ticket> batch, Write write) {
    try {
      write.run();
      // Tickets without changes commit nothing, and a stream of them must not starve the lease.
      if (System.nanoTime() - writer.lastCommitNanos() > heartbeatNanos) {
        writer.heartbeat();
      }
    } catch (HaltedException e) {
      halt(e, batch);
    } catch (RuntimeException | Error e) {
      halt(HaltedException.outdated("The store's writer failed: " + e, e), batch);
    } finally {
      endTurn(batch);
    }
  }

  private void endTurn(List<Ticket> batch) {
    waitingBytes.addAndGet(-batch.stream().mapToLong(ticket -> ticket.heapBytes).sum());
    waitingTickets.addAndGet(-batch.size());
    locked(
        () -> {
          writing = false;
          linger.turnEnded();
          room.signalAll();
          if (!queue.isEmpty() || closing || halted != null) {
            work.signal();
          }
        });
  }

  private void halt(HaltedException reason, List<Ticket> inFlight) {
    var unsettled = new ArrayList<>(inFlight);
    locked(
        () -> {
          halted = reason;
          unsettled.addAll(queue.takeAll());
        });
    try {
      unsettled.forEach(ticket -> ticket.settle(reason));
    } finally {
      onHalt.accept(reason);
    }
  }

  private void locked(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  /** Writes all that is waiting, and releases the store. */
  @Override
  public void close() {
    locked(
        () -> {
          closing = true;
          work.signal();
        });
    ended.join();
  }
}
