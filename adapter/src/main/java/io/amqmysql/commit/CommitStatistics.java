package io.amqmysql.commit;

import io.amqmysql.model.Change;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Running totals since the start. Heartbeats and checkpoints on their own do not count. */
public final class CommitStatistics {
  private final AtomicLong commits = new AtomicLong();
  private final AtomicLong changes = new AtomicLong();
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicLong refusals = new AtomicLong();
  private final AtomicLong rowsSetAside = new AtomicLong();

  void committed(List<Change> batch, long tookNanos) {
    commits.incrementAndGet();
    changes.addAndGet(batch.size());
    nanos.addAndGet(tookNanos);
    for (Change change : batch) {
      if (change instanceof Change.SetAside
          || (change instanceof Change.RemoveJob job && job.setAsideReason() != null)) {
        rowsSetAside.incrementAndGet();
      }
    }
  }

  void refused() {
    refusals.incrementAndGet();
  }

  public long commits() {
    return commits.get();
  }

  public long changes() {
    return changes.get();
  }

  public long commitNanos() {
    return nanos.get();
  }

  public long refusals() {
    return refusals.get();
  }

  public long rowsSetAside() {
    return rowsSetAside.get();
  }
}
