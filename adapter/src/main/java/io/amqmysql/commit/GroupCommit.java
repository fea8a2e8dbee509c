package io.amqmysql.commit;

import io.amqmysql.backlog.BrokenInvariantException;
import io.amqmysql.model.Change;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.Lease;
import io.amqmysql.threads.Clock;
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

  final Clock clock;
  private final BatchWriter batches;
  private final long heartbeatNanos;
  private final Consumer<HaltedException> onHalt;
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private final Condition room = lock.newCondition();
  private final TicketQueue queue;
  private final Linger linger;
  private final AtomicInteger waitingThreads = new AtomicInteger();
  private final AtomicLong waitingBytes = new AtomicLong();
  private final AtomicInteger waitingTickets = new AtomicInteger();

  /** Whether some thread holds the turn to use the writer. */
  private boolean writing;

  private volatile boolean closing;

  /** Whether the server could not take the head of the queue, and when it is tried again. */
  private volatile boolean blocked;

  private long retryNanos;
  private boolean hadLastTry;

  /** While the head waits: whether a ticket may be able to pass it. */
  private boolean mayPass;

  private volatile @Nullable Throwable fault;
  private volatile @Nullable HaltedException halted;

  public GroupCommit(
      BatchWriter batches, Clock clock, Lease lease, Consumer<HaltedException> onHalt) {
    this.batches = batches;
    this.clock = clock;
    this.queue = new TicketQueue(clock);
    this.linger = new Linger(clock);
    this.heartbeatNanos = TimeUnit.MILLISECONDS.toNanos(lease.heartbeatMillis());
    this.onHalt = onHalt;
  }

  /**
   * Queues changes that commit together. Follow with {@link Ticket#await} or {@link #wake}. With no
   * changes, the ticket is done once everything before it is.
   */
  public Ticket submit(List<Change> changes, Ticket.Outcome outcome) {
    return enqueue(new Ticket(this, changes, outcome), false);
  }

  /** Queues changes that nobody waits for, to be written within a few milliseconds. */
  public void submitSoon(List<Change> changes, Ticket.Outcome outcome) {
    enqueue(new Ticket(this, changes, outcome), true);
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
        } else if (queue.gathered.add(ticket)) {
          signalUnlessWriting();
        }
        return ticket;
      }
    } finally {
      lock.unlock();
    }
    ticket.conclude(halted);
    return ticket;
  }

  /** Has the background thread write what is queued. */
  public void wake() {
    locked(this::signalUnlessWriting);
  }

  private void signalUnlessWriting() {
    if (!writing) {
      work.signal();
    }
  }

  /** Holds a sender back while much is waiting, so that a slow database bounds the memory. */
  public void awaitRoom() {
    awaitWhile(this::isFull, true);
  }

  private void awaitWhile(BooleanSupplier full, boolean releasing) {
    if (full.getAsBoolean()) {
      lock.lock();
      try {
        while (full.getAsBoolean()) {
          if (releasing && !blocked) {
            queue.releaseGathered();
            work.signal();
          }
          room.awaitUninterruptibly();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** Precedes {@link #submitSoon}, so that a flood of acks queues behind itself alone. */
  public void awaitRoomToGather() {
    awaitWhile(() -> isFull() && !blocked, true);
    awaitWhile(queue.gathered::isFull, false);
  }

  /** Precedes a change that would bring all the gathered acks into one batch. */
  public void awaitPortions() {
    awaitWhile(() -> queue.gathered.hasWholePortion() && !blocked, false);
  }

  private boolean isFull() {
    return halted == null
        && (waitingBytes.get() > MAX_WAITING_BYTES || waitingTickets.get() > MAX_WAITING_TICKETS);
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

  /** Commits nothing more, since another thread has failed halfway through a change to memory. */
  public void haltFor(Throwable failure) {
    fault = failure;
    wake();
  }

  public boolean isHalted() {
    return halted != null;
  }

  void await(Ticket ticket, CompletableFuture<?> done) {
    waitingThreads.incrementAndGet();
    try {
      writeIf(() -> isTurnOf(ticket));
      clock.await(done);
    } finally {
      waitingThreads.decrementAndGet();
    }
  }

  /** With the lock held: whether the thread that waits for a ticket is to write a batch itself. */
  private boolean isTurnOf(Ticket awaited) {
    queue.markAwaited(awaited);
    linger.saw(waitingThreads.get());
    if (writing || !queue.hasReady()) {
      return false;
    }
    boolean due = !blocked && lingerNanos() <= 0;
    if (!due && (blocked || queue.readyAwaited() == 1)) {
      work.signal(); // The background thread keeps the time.
    }
    return due;
  }

  /** The background thread's work, until the halt. */
  public void writeInBackground() {
    while (halted == null) {
      awaitWork();
      writeIfDue();
    }
  }

  /** Takes one turn with the writer, if there is work for it and nobody else has it. */
  public void writeIfDue() {
    writeIf(() -> nanosUntilWork() <= 0);
  }

  private void writeIf(BooleanSupplier due) {
    Turn turn;
    lock.lock();
    try {
      if (halted != null || !due.getAsBoolean()) {
        return;
      }
      turn = takeTurn();
    } finally {
      lock.unlock();
    }
    use(turn);
  }

  /**
   * One use of the writer.
   *
   * @param passing whether the batch overtakes tickets that wait
   * @param last whether nothing is left that can be written before a stop
   */
  private record Turn(List<Ticket> batch, boolean passing, boolean last) {}

  private void awaitWork() {
    lock.lock();
    try {
      for (long nanos = nanosUntilWork(); nanos > 0; nanos = nanosUntilWork()) {
        work.awaitNanos(nanos);
      }
    } catch (InterruptedException e) {
      closing = true;
    } finally {
      lock.unlock();
    }
  }

  private long lingerNanos() {
    return linger.nanosLeft(queue.readyAwaited(), queue.readyChanges());
  }

  private long nanosUntilWork() {
    if (writing) {
      return heartbeatNanos;
    }
    if (closing || halted != null || fault != null || (blocked && mayPass)) {
      return 0;
    }
    if (!blocked && queue.hasReady()) {
      return lingerNanos();
    }
    long now = clock.nanos();
    long untilHeartbeat = heartbeatNanos - (now - batches.lastCommitNanos());
    long forCompany = queue.gathered.hasWholePortion() ? 0 : linger.nanosForCompany();
    long untilAcks = Math.max(queue.nanosUntilPortionIsDue(), forCompany);
    return Math.min(
        Math.min(untilHeartbeat, untilAcks), blocked ? retryNanos - now : Long.MAX_VALUE);
  }

  private Turn takeTurn() {
    writing = true;
    linger.turnStarted(waitingThreads.get());
    // A broker that stops waits for its connections, and those may be waiting for the server.
    boolean ending = closing || (blocked && batches.writer.isStopping());
    if (ending || queue.nanosUntilPortionIsDue() <= 0) {
      queue.releasePortion();
      room.signalAll();
    }
    boolean passing = blocked && (ending ? hadLastTry : retryNanos - clock.nanos() > 0);
    hadLastTry = ending;
    List<Ticket> batch = passing ? queue.takePassing() : queue.takeBatch();
    mayPass = !passing || !batch.isEmpty();
    return new Turn(batch, passing, ending && batch.isEmpty() && queue.gathered.isEmpty());
  }

  private void use(Turn turn) {
    try {
      if (fault != null) {
        throw failed(fault);
      } else if (turn.last()) {
        batches.finish();
        throw HaltedException.stopped(
            turn.passing() ? new IOException("Changes were waiting") : null);
      } else if (!turn.batch().isEmpty()) {
        batches.write(turn.batch());
      }
      // Tickets without changes commit nothing, and a stream of them must not starve the lease.
      if (clock.nanos() - batches.lastCommitNanos() >= heartbeatNanos) {
        batches.heartbeat();
      }
    } catch (HaltedException e) {
      halt(e, turn.batch());
    } catch (RuntimeException | Error e) {
      halt(failed(e), turn.batch());
    } finally {
      end(turn);
    }
  }

  private static HaltedException failed(Throwable fault) {
    return HaltedException.outdated(
        fault instanceof BrokenInvariantException
            ? String.valueOf(fault.getMessage())
            : "The store failed: " + fault,
        fault);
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
      batches.writer.unblocked();
    } else if (turn.passing()) {
      queue.holdBack(left);
    } else {
      retryNanos = clock.nanos() + RETRY_NANOS;
      queue.letAllTryToPass();
    }
  }

  private void halt(HaltedException reason, List<Ticket> inFlight) {
    var open = new ArrayList<>(inFlight);
    locked(
        () -> {
          halted = reason;
          open.addAll(queue.takeAll());
        });
    try {
      open.forEach(ticket -> ticket.conclude(reason));
    } finally {
      onHalt.accept(reason);
      batches.writer.close();
      ended.complete(true);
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
    closing = true;
    locked(work::signal);
    clock.await(ended);
  }
}
