package io.amqmysql.commit;

import io.amqmysql.model.Change;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits tickets in the order of their submission. While one batch is in flight the next gathers,
 * so batches grow with the load. Nothing delays a lone send.
 */
public final class GroupCommit implements AutoCloseable {

  private static final long MAX_WAITING_BYTES = 8 << 20;
  private static final int MAX_WAITING_TICKETS = 8192;

  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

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

  /** Whether the server could not take the head of the queue, and when it is tried again. */
  private volatile boolean blocked;

  private long retryNanos;
  private boolean hadLastTry;

  /** While the head waits: whether a ticket may be able to pass it. */
  private boolean mayPass;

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
  public void submitSoon(Change change, Ticket.Outcome outcome) {
    enqueue(new Ticket(this, List.of(change), outcome), true);
  }

  private Ticket enqueue(Ticket ticket, boolean gathers) {
    lock.lock();
    try {
      if (halted == null) {
        waitingBytes.addAndGet(ticket.heapBytes);
        waitingTickets.incrementAndGet();
        if (!gathers) {
          queue.add(ticket);
          mayPass = true;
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

  /** Holds a sender back while much is waiting, so that a slow database bounds the memory. */
  public void awaitRoom() {
    awaitRoom(() -> true);
  }

  private void awaitRoom(BooleanSupplier applies) {
    if (isFull()) {
      locked(
          () -> {
            while (isFull() && halted == null && applies.getAsBoolean()) {
              if (!blocked) {
                queue.releaseGathered();
                work.signal();
              }
              room.awaitUninterruptibly();
            }
          });
    }
  }

  /**
   * Precedes {@link #submitSoon}, so that a flood of acks queues behind itself, not before others.
   */
  public void awaitRoomToGather() {
    awaitRoom(() -> !blocked);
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

  public boolean isBlocked() {
    return blocked;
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
    Turn turn;
    lock.lock();
    try {
      queue.markAwaited(awaited);
      linger.saw(waitingThreads.get());
      if (writing || !queue.hasReady()) {
        return;
      }
      if (blocked) {
        work.signal();
        return;
      }
      if (lingerNanos() > 0) {
        if (queue.readyAwaited() == 1) {
          work.signal(); // The background thread keeps the time.
        }
        return;
      }
      turn = takeTurn();
    } finally {
      lock.unlock();
    }
    use(turn);
  }

  private void writeInBackground() {
    try {
      while (halted == null) {
        Turn turn = awaitTurn();
        if (halted == null) {
          use(turn);
        }
      }
    } finally {
      writer.release();
      ended.complete(true);
    }
  }

  /**
   * One use of the writer.
   *
   * @param passing whether the batch overtakes tickets that wait
   * @param last whether nothing is left that can be written before a stop
   */
  private record Turn(List<Ticket> batch, boolean passing, boolean last) {}

  private Turn awaitTurn() {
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
    if (closing || halted != null || (blocked && mayPass)) {
      return 0;
    }
    if (!blocked && queue.hasReady()) {
      return lingerNanos();
    }
    long now = System.nanoTime();
    long untilHeartbeat = heartbeatNanos - (now - writer.lastCommitNanos());
    return Math.min(
        Math.min(untilHeartbeat, queue.nanosUntilPortionIsDue()),
        blocked ? retryNanos - now : Long.MAX_VALUE);
  }

  private Turn takeTurn() {
    writing = true;
    linger.turnStarted(waitingThreads.get());
    // A broker that stops waits for its connections, and those may be waiting for the server.
    boolean ending = closing || (blocked && writer.isStopping());
    if (ending || queue.nanosUntilPortionIsDue() <= 0) {
      queue.releasePortion();
      room.signalAll();
    }
    boolean passing = blocked && (ending ? hadLastTry : retryNanos - System.nanoTime() > 0);
    hadLastTry = ending;
    List<Ticket> batch = passing ? queue.takePassing() : queue.takeBatch();
    mayPass = !passing || !batch.isEmpty();
    return new Turn(batch, passing, ending && batch.isEmpty() && queue.gathered.isEmpty());
  }

  private void use(Turn turn) {
    try {
      if (turn.last()) {
        writer.finish();
        throw HaltedException.stopped(
            turn.passing() ? new IOException("Changes were waiting") : null);
      } else if (!turn.batch().isEmpty()) {
        writer.write(turn.batch());
      }
      // Tickets without changes commit nothing, and a stream of them must not starve the lease.
      if (System.nanoTime() - writer.lastCommitNanos() >= heartbeatNanos) {
        writer.heartbeat();
      }
    } catch (HaltedException e) {
      halt(e, turn.batch());
    } catch (RuntimeException | Error e) {
      halt(HaltedException.outdated("The store's writer failed: " + e, e), turn.batch());
    } finally {
      end(turn);
    }
  }

  private void end(Turn turn) {
    var left = new ArrayList<Ticket>();
    for (Ticket ticket : turn.batch()) {
      if (ticket.isDone()) {
        waitingBytes.addAndGet(-ticket.heapBytes);
        waitingTickets.decrementAndGet();
      } else {
        left.add(ticket);
      }
    }
    locked(
        () -> {
          writing = false;
          linger.turnEnded();
          queue.putBack(left);
          if (!turn.batch().isEmpty()) {
            noteWhatWaits(turn, left);
          }
          room.signalAll();
          if (!queue.isEmpty() || closing || halted != null) {
            work.signal();
          }
        });
  }

  private void noteWhatWaits(Turn turn, List<Ticket> left) {
    blocked = turn.passing() ? queue.hasReady() : !left.isEmpty();
    if (!blocked) {
      writer.unblocked();
    } else if (turn.passing()) {
      queue.holdBack(left);
    } else {
      retryNanos = System.nanoTime() + RETRY_NANOS;
      queue.letAllTryToPass();
    }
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
