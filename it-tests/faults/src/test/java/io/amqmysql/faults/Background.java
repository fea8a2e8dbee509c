package io.amqmysql.faults;

import io.amqmysql.support.Stories;
import io.amqmysql.support.Wait;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Calls that are expected to block. */
final class Background {
  private Background() {}

  /** The future fails if the call takes longer than any wait should. */
  static CompletableFuture<Void> start(Stories.Interruption call) {
    var outcome = new CompletableFuture<Void>();
    var thread =
        new Thread(
            () -> {
              try {
                call.happen();
                outcome.complete(null);
              } catch (Exception | AssertionError e) {
                outcome.completeExceptionally(e);
              }
            });
    thread.setDaemon(true);
    thread.start();
    return outcome.orTimeout(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}
