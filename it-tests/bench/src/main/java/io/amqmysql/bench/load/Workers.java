package io.amqmysql.bench.load;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Threads that each repeat a step until it is done, one of them fails or they are stopped. */
public final class Workers {
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private volatile boolean stopped;

  /** One turn of a worker's loop. */
  public interface Step {
    /** Returns whether there is more to do. */
    boolean run() throws Exception;
  }

  public void add(Step step) {
    var thread = new Thread(() -> repeat(step), "bench-client");
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }

  private void repeat(Step step) {
    try {
      boolean more = true;
      while (more && !stopped) {
        more = step.run();
      }
    } catch (Exception e) {
      failure.compareAndSet(null, e);
      stopped = true;
    }
  }

  /** Waits until all are done, and throws the first failure. */
  public void join() throws Exception {
    for (var thread : threads) {
      thread.join();
    }
    var first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  public void stop() throws Exception {
    cancel();
    join();
  }

  /** Neither waits nor reports, for cleaning up after another failure. */
  public void cancel() {
    stopped = true;
  }
}
