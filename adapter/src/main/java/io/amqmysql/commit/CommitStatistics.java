package io.amqmysql.commit;

import io.amqmysql.model.Change;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Running totals since the start. Heartbeats and checkpoints on their own do not count. */
public final class CommitStatistics {
  private static final int RECENT_COMMITS = 100;

  private final AtomicLong commits = new AtomicLong();
  private final AtomicLong changes = new AtomicLong();

  private final AtomicLong refusals = new AtomicLong();
  private final AtomicLong rowsSetAside = new AtomicLong();
  private volatile double recentBatchSize;
  private volatile double recentCommitMillis;

  void committed(List<Change> batch, long tookNanos) {
    double weight = 1.0 / Math.min(commits.incrementAndGet(), RECENT_COMMITS);
    changes.addAndGet(batch.size());
    recentBatchSize = blend(recentBatchSize, batch.size(), weight);
    recentCommitMillis = blend(recentCommitMillis, tookNanos / 1e6, weight);
    for (Change change : batch) {
      if (change instanceof Change.SetAside
          || change instanceof Change.KeepRefused
          || (change instanceof Change.RemoveJob job && job.setAsideReason() != null)) {
        rowsSetAside.incrementAndGet();
      }
    }
  }

  private static double blend(double average, double sample, double weight) {
    return average + weight * (sample - average);
  }

  public void refused() {
    refusals.incrementAndGet();
  }

  public long commits() {
    return commits.get();
  }

  public long changes() {
    return changes.get();
  }

  public double recentBatchSize() {
    return recentBatchSize;
  }

  public double recentCommitMillis() {
    return recentCommitMillis;
  }

  public long refusals() {
    return refusals.get();
  }

  public long rowsSetAside() {
    return rowsSetAside.get();
  }
}
