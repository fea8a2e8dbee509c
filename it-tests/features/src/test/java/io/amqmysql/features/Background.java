package io.amqmysql.features;

import io.amqmysql.support.Wait;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A client call that is expected to block for a while, on a thread of its own. */
final class Background {
  /** The call. */
  interface Work {
    void run() throws Exception;
  }

  private final FutureTask<?> task;

  private Background(Work work) {
    task =
        new FutureTask<>(
            () -> {
              work.run();
              return null;
            });
  }

  static Background start(Work work) {
    var background = new Background(work);
    var thread = new Thread(background.task, "background client");
    thread.setDaemon(true);
    thread.start();
    return background;
  }

  boolean isDone() {
    return task.isDone();
  }

  /** Waits for the call to return, and throws if it failed. */
  void finish() throws Exception {
    task.get(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}
