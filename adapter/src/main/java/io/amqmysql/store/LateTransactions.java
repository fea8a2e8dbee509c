package io.amqmysql.store;

import java.io.IOException;
import java.util.function.Supplier;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.store.TransactionRecoveryListener;
import org.apache.activemq.store.TransactionStore;
import org.jspecify.annotations.Nullable;

/** The transaction store of a broker that may be assembled before its store has started. */
public final class LateTransactions implements TransactionStore {
  private final Supplier<OwnedStore> store;

  /** Kept after a stop, since closing connections still roll back. */
  private volatile @Nullable Transactions transactions;

  public LateTransactions(Supplier<OwnedStore> store) {
    this.store = store;
  }

  private Transactions transactions() {
    Transactions started = transactions;
    return started != null ? started : store.get().transactions();
  }

  @Override
  public void start() {
    transactions = store.get().transactions();
  }

  @Override
  public void stop() {}

  @Override
  public void prepare(TransactionId id) throws IOException {
    transactions().prepare(id);
  }

  @Override
  public void commit(
      TransactionId id,
      boolean wasPrepared,
      @Nullable Runnable preCommit,
      @Nullable Runnable postCommit)
      throws IOException {
    transactions().commit(id, wasPrepared, preCommit, postCommit);
  }

  @Override
  public void rollback(TransactionId id) throws IOException {
    transactions().rollback(id);
  }

  @Override
  public void recover(TransactionRecoveryListener listener) {
    transactions().recover(listener);
  }
}
