package io.amqmysql.store;

import io.amqmysql.model.Change;
import io.amqmysql.model.RejectedException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Removes one destination. It takes effect in memory only once it has committed. */
final class Removal {
  private final DestinationStore store;
  private volatile boolean done;
  private volatile boolean collected;

  /** While the broker removes the destination: takes the refusal that it is told of afterwards. */
  private volatile @Nullable AtomicReference<RejectedException> lateRefusal;

  Removal(DestinationStore store) {
    this.store = store;
  }

  boolean isDone() {
    return done;
  }

  /** Whether the broker found it idle, so that a send that was under way must bring it back. */
  boolean wasCollection() {
    return collected;
  }

  /** Deletes the destination with its messages and subscriptions. */
  void run(Runnable onCommit) throws IOException {
    retireId(
        List.of(),
        () -> {
          collected = store.gate.isCollecting();
          onCommit.run();
          done = true;
        });
  }

  /** Leaves all that is stored under the destination's id to the sweeper. */
  void retireId(List<Change> more, Runnable onCommit) throws IOException {
    AtomicReference<RejectedException> late = lateRefusal;
    try {
      if (late == null || late.get() == null) {
        store.gate.closedFor(() -> commit(more, onCommit));
      }
    } catch (RejectedException e) {
      if (late == null) {
        throw e;
      }
      late.set(e);
    }
  }

  private void commit(List<Change> more, Runnable onCommit) throws IOException {
    Shared shared = store.shared;
    int id = store.id();
    Step write =
        changes -> {
          changes.add(new Change.RemoveDestination(id));
          changes.addAll(more);
        };
    Step effect =
        Step.onCommit(
            () -> {
              shared.cache().removeDestination(id);
              shared.sweeper().sweepDestination(id);
              onCommit.run();
              store.clear();
            });
    if (!done) {
      shared.sequencer().run(List.of(write, effect));
    }
  }

  /**
   * Lets the broker finish its removal before it hears of a refusal, or it would be left with half
   * a destination. The next use then makes a new one on the same store.
   */
  void runThrough(Work<Exception> broker) throws Exception {
    var refusal = new AtomicReference<RejectedException>();
    lateRefusal = refusal;
    try {
      broker.run();
    } finally {
      lateRefusal = null;
    }
    if (refusal.get() != null) {
      throw refusal.get();
    }
  }
}
