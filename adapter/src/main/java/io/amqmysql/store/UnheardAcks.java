package io.amqmysql.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.amqmysql.commit.GroupCommit;
import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Change;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.PreparedTransaction;
import io.amqmysql.model.RejectedException;
import io.amqmysql.model.Threads;
import io.amqmysql.tables.Chunks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the acks that nobody waits for. The broker has forgotten their messages, so one that MySQL
 * refuses cannot be undone. It is tried again and, at a stop, stored for the next start to apply.
 */
final class UnheardAcks implements AutoCloseable {
  /** Marks the prepared transactions that carry such acks over a restart. It spells "AMQa". */
  static final int FORMAT_ID = 0x414d5161;

  private static final Logger LOG = LoggerFactory.getLogger(UnheardAcks.class);
  private static final long RETRY_MILLIS = 500;
  private static final int MAX_REFUSED = 65_536;

  private final GroupCommit commit;
  private final Transactions transactions;
  private final AtomicInteger refusedCount = new AtomicInteger();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Threads.named("acks"));

  /** Guarded by this. */
  private final List<Refused> refused = new ArrayList<>();

  private final List<List<Change>> carriedOver = new ArrayList<>();

  private record Refused(Change change, @Nullable PreparedAction action) {}

  UnheardAcks(GroupCommit commit, Transactions transactions) {
    this.commit = commit;
    this.transactions = transactions;
    var unused =
        timer.scheduleWithFixedDelay(
            this::retry, RETRY_MILLIS, RETRY_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** False once so many are refused that an ack's sender had better wait. */
  boolean awaitRoom() {
    commit.awaitRoomToGather();
    return refusedCount.get() < MAX_REFUSED;
  }

  /** Call with the store's lock held, once the ack has taken effect in memory. */
  void submit(DestinationName destination, Change.Ack ack, MessageId id) {
    submit(
        ack,
        () -> new PreparedAction.Ack(destination, ack.recipientId(), ack.row(), id.toString()));
  }

  /** A gap that is not written is only found again. */
  void submit(Change.Settle gap) {
    submit(gap, () -> null);
  }

  private void submit(Change change, Supplier<@Nullable PreparedAction> action) {
    commit.submitSoon(
        change,
        failure -> {
          if (failure instanceof RejectedException) {
            keep(new Refused(change, action.get()));
          }
        });
  }

  private synchronized void keep(Refused ack) {
    refused.add(ack);
    refusedCount.incrementAndGet();
  }

  /** Takes over what the last stop left. The acks have taken effect in memory. */
  synchronized void resume(PreparedTransaction left, List<Change> acks) {
    var unit = new ArrayList<>(acks);
    unit.add(new Change.Resolve(left.id(), left.sizeBytes()));
    carriedOver.add(unit);
  }

  /** Stops at the first that is refused again, which then goes to the back. */
  private void retry() {
    List<List<Change>> units;
    List<Refused> acks;
    synchronized (this) {
      units = List.copyOf(carriedOver);
      acks = List.copyOf(refused);
    }
    List<List<Change>> resumed = units.stream().filter(this::commits).toList();
    int done = 0;
    for (int size = 1; done < acks.size(); size = Math.min(2 * size, Chunks.MAX_ROWS)) {
      List<Refused> next = acks.subList(done, Math.min(done + size, acks.size()));
      if (!commits(next.stream().map(Refused::change).toList())) {
        break;
      }
      done += next.size();
    }
    synchronized (this) {
      carriedOver.removeAll(resumed);
      refused.subList(0, done).clear();
      refusedCount.addAndGet(-done);
      Collections.rotate(refused, -1);
    }
  }

  private boolean commits(List<Change> changes) {
    try {
      commit.submit(changes, Ticket.Outcome.IGNORED).await();
      return true;
    } catch (IOException logged) {
      return false;
    }
  }

  @Override
  public void close() {
    var ended = CompletableFuture.runAsync(this::finish, timer);
    timer.shutdown();
    ended.join();
  }

  private void finish() {
    if (!commits(List.of())) {
      return;
    }
    retry();
    List<PreparedAction> left;
    synchronized (this) {
      left = refused.stream().flatMap(ack -> Stream.ofNullable(ack.action())).toList();
    }
    if (!left.isEmpty()) {
      var carrier =
          new PreparedTransaction(
              transactions.nextPreparedId(),
              FORMAT_ID,
              UUID.randomUUID().toString().getBytes(UTF_8),
              new byte[1],
              left);
      if (!commits(List.of(new Change.Prepare(carrier)))) {
        LOG.error(
            "MySQL refused {} acks to the last, so their messages are delivered again.",
            left.size());
      }
    }
  }
}
