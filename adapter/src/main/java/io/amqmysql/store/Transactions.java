package io.amqmysql.store;

import io.amqmysql.model.Change;
import io.amqmysql.model.PreparedTransaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.store.TransactionRecoveryListener;
import org.apache.activemq.store.TransactionStore;
import org.jspecify.annotations.Nullable;

/** Local and XA transactions. Their steps wait in memory, and commit as one unit. */
public final class Transactions implements TransactionStore {
  private final Sequencer sequencer;

  private final Map<TransactionId, Open> open = new ConcurrentHashMap<>();
  private final AtomicLong lastPreparedId = new AtomicLong();
  private final AtomicLong sizeBytes = new AtomicLong();

  /**
   * Its monitor is held across a commit: a transaction manager may repeat a call on another
   * connection.
   */
  private static final class Open {
    final List<Step> steps = new ArrayList<>();
    final Set<TransactedAck.Key> acked = new HashSet<>();
    long sizeBytes;
    boolean ended;
    volatile @Nullable IOException failure;
    volatile @Nullable PreparedTransaction prepared;
    volatile @Nullable RecoveredTransaction recovered;
  }

  Transactions(Sequencer sequencer) {
    this.sequencer = sequencer;
  }

  /** Makes a step part of a transaction. */
  public void enlist(TransactionId id, Step step) {
    Open transaction = begun(id);
    synchronized (transaction) {
      if (transaction.prepared != null) {
        step.discard(); // A failover client replays a transaction that has no outcome yet.
      } else if (!(step instanceof TransactedAck ack) || transaction.acked.add(ack.key())) {
        // A branch that is suspended and resumed repeats its acks.
        transaction.steps.add(step);
        weigh(transaction, transaction.sizeBytes + step.sizeBytes());
      }
    }
  }

  /** Makes the transaction's commit fail. */
  public void fail(TransactionId id, IOException cause) {
    begun(id).failure = cause;
  }

  private Open begun(TransactionId id) {
    return open.computeIfAbsent(id, unused -> new Open());
  }

  void restore(PreparedTransaction stored, RecoveredTransaction recovered) {
    Open transaction = begun(recovered.xid());
    transaction.prepared = stored;
    transaction.recovered = recovered;
    weigh(transaction, stored.sizeBytes());
    recovered.holdAcks();
  }

  void continueAfter(long preparedId) {
    lastPreparedId.accumulateAndGet(preparedId, Math::max);
  }

  long nextPreparedId() {
    return lastPreparedId.incrementAndGet();
  }

  /** Of all open and prepared transactions. */
  long sizeBytes() {
    return sizeBytes.get();
  }

  private void weigh(Open transaction, long bytes) {
    sizeBytes.addAndGet(transaction.ended ? 0 : bytes - transaction.sizeBytes);
    transaction.sizeBytes = bytes;
  }

  @Override
  public void prepare(TransactionId id) throws IOException {
    Open transaction = open.get(id);
    if (transaction != null) {
      synchronized (transaction) {
        if (!transaction.ended && transaction.prepared == null) {
          store((XATransactionId) id, transaction);
        }
      }
    }
  }

  private void store(XATransactionId xid, Open transaction) throws IOException {
    requireWhole(transaction);
    var prepared =
        new PreparedTransaction(
            nextPreparedId(),
            xid.getFormatId(),
            xid.getGlobalTransactionId(),
            xid.getBranchQualifier(),
            transaction.steps.stream().map(Step::toPrepared).toList());
    try {
      sequencer.run(List.of(Step.of(new Change.Prepare(prepared))));
    } catch (IOException e) {
      transaction.failure = e;
      throw e;
    }
    transaction.prepared = prepared;
    weigh(transaction, prepared.sizeBytes());
  }

  @Override
  public void commit(
      TransactionId id,
      boolean wasPrepared,
      @Nullable Runnable preCommit,
      @Nullable Runnable postCommit)
      throws IOException {
    if (preCommit != null) {
      preCommit.run();
    }
    Open transaction = open.get(id);
    if (transaction != null && transaction.prepared != null) {
      // On a failure the broker would redeliver what the branch has acked, and keep it prepared.
      sequencer.insist(() -> commit(id, transaction, postCommit));
    } else {
      commit(id, transaction, postCommit);
    }
  }

  private void commit(TransactionId id, @Nullable Open transaction, @Nullable Runnable postCommit)
      throws IOException {
    List<Step> steps = List.of();
    boolean committed = false;
    try {
      if (transaction != null) {
        synchronized (transaction) {
          if (!transaction.ended) {
            steps = commitSteps(transaction);
            if (transaction.prepared == null) {
              weigh(transaction, 0); // From here on it counts as waiting to be written.
            }
            sequencer.run(steps);
            forget(id, transaction);
          }
        }
      }
      committed = true;
      if (postCommit != null) {
        postCommit.run();
      }
    } finally {
      for (Step step : steps) {
        step.follow(committed);
      }
    }
  }

  private static List<Step> commitSteps(Open transaction) throws IOException {
    requireWhole(transaction);
    RecoveredTransaction recovered = transaction.recovered;
    var steps = new ArrayList<>(recovered != null ? recovered.commitSteps() : transaction.steps);
    PreparedTransaction prepared = transaction.prepared;
    if (prepared != null) {
      steps.add(Step.of(new Change.Resolve(prepared.id(), prepared.sizeBytes())));
    }
    return steps;
  }

  private static void requireWhole(Open transaction) throws IOException {
    IOException failure = transaction.failure;
    if (failure != null) {
      throw new IOException("The transaction cannot commit. " + failure.getMessage(), failure);
    }
  }

  /** The broker also calls this to forget a transaction, and after any failed commit. */
  @Override
  public void rollback(TransactionId id) throws IOException {
    Open transaction = open.get(id);
    if (transaction != null) {
      synchronized (transaction) {
        if (!transaction.ended) {
          undo(transaction);
          forget(id, transaction);
        }
      }
    }
  }

  private void undo(Open transaction) throws IOException {
    PreparedTransaction prepared = transaction.prepared;
    if (prepared != null) {
      // The broker has forgotten the branch already, so nobody could ask again.
      sequencer.insist(
          () ->
              sequencer.run(
                  List.of(Step.of(new Change.Resolve(prepared.id(), prepared.sizeBytes())))));
    }
    RecoveredTransaction recovered = transaction.recovered;
    if (recovered != null) {
      synchronized (sequencer.lock) {
        recovered.releaseAcks();
      }
    }
  }

  private void forget(TransactionId id, Open transaction) {
    weigh(transaction, 0);
    transaction.ended = true;
    open.remove(id);
  }

  void rollBackAll() throws IOException {
    for (TransactionId id : List.copyOf(open.keySet())) {
      rollback(id);
    }
  }

  @Override
  public void recover(TransactionRecoveryListener listener) {
    for (Open transaction : open.values()) {
      RecoveredTransaction recovered = transaction.recovered;
      if (recovered != null) {
        recovered.report(listener);
      }
    }
  }

  // Prepared transactions are loaded with the rest of the store, before any queue is counted.
  @Override
  public void start() {}

  @Override
  public void stop() {}
}
