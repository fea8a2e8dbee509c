package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.Lane;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.RangeSet;
import io.amqmysql.model.Recipient;
import io.amqmysql.model.Threads;
import io.amqmysql.model.Totals;
import io.amqmysql.tables.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.apache.activemq.broker.SuppressReplyException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the rows of removed destinations and subscriptions, a chunk at a time and each in turn.
 * The removal is committed first, so a sweep that a crash cuts short resumes at the next start.
 */
final class Sweeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
  private static final int CHUNK_ROWS = 250;

  private final Sequencer sequencer;
  private final StoredRows rows;
  private final BlockingQueue<Sweep> sweeps = new LinkedBlockingQueue<>();
  private final Thread thread = Threads.named("sweeper").newThread(this::work);

  Sweeper(Sequencer sequencer, StoredRows rows) {
    this.sequencer = sequencer;
    this.rows = rows;
  }

  void start() {
    thread.start();
  }

  void sweepDestination(int destinationId) {
    var everything = new Backlog(Recipient.DESTINATION);
    for (int priority = 0; priority < Backlog.PRIORITIES; priority++) {
      everything.restore(priority, new Lane(0, new RangeSet(), Long.MAX_VALUE - 1, Totals.NONE));
    }
    sweeps.add(
        new Sweep(
            destinationId,
            everything,
            Change.Sweep::new,
            List.of(new Change.ForgetDestination(destinationId))));
  }

  /** Acks all that the subscription was owed, which deletes the rows that nobody else holds. */
  void sweepSubscription(int destinationId, Backlog owed) {
    int id = owed.recipient().id();
    var ending = new ArrayList<Change>();
    for (int priority = 0; priority < Backlog.PRIORITIES; priority++) {
      if (!owed.isDrained(priority)) {
        ending.add(new Change.Settle(destinationId, id, priority, 0, owed.last(priority)));
      }
    }
    ending.add(new Change.ForgetSubscription(destinationId, id));
    sweeps.add(new Sweep(destinationId, owed, row -> new Change.Ack(id, row), ending));
  }

  private void work() {
    try {
      while (true) {
        Sweep sweep = sweeps.take();
        try {
          if (sweep.nextChunk()) {
            sweeps.add(sweep);
          }
        } catch (HaltedException | SuppressReplyException e) {
          return;
        } catch (IOException e) {
          LOG.error(
              "Rows of a removed destination or subscription stay until the next start: {}",
              e.getMessage());
        }
      }
    } catch (InterruptedException closed) {
      LOG.debug("The sweeper has stopped");
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private final class Sweep {
    private final int destinationId;
    private final Backlog left;
    private final Function<Locator, Change> removal;
    private final List<Change> ending;

    Sweep(int destinationId, Backlog left, Function<Locator, Change> removal, List<Change> ending) {
      this.destinationId = destinationId;
      this.left = left;
      this.removal = removal;
      this.ending = ending;
    }

    /** Returns whether more is left. */
    boolean nextChunk() throws IOException {
      for (int priority = 0; priority < Backlog.PRIORITIES; priority++) {
        if (!left.isDrained(priority)) {
          Lane lane = left.lane(priority);
          StoredRows.Page page =
              rows.keys(
                  new Span(destinationId, priority, lane.floor(), lane.last()),
                  left.recipient(),
                  CHUNK_ROWS);
          sequencer.insist(() -> remove(page.rows()));
          lane.settle(0, page.through());
          return true;
        }
      }
      sequencer.insist(() -> sequencer.run(ending.stream().map(Step::of).toList()));
      return false;
    }

    /** A ticket for each row, so that the writer can cut the batch by bytes. */
    private void remove(List<MessageRow> page) throws IOException {
      sequencer.runEach(
          page.stream().map(row -> List.of(Step.of(removal.apply(row.locator())))).toList());
    }
  }
}
