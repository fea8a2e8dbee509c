package io.amqmysql.scheduler;

import io.amqmysql.codec.UnreadableException;
import io.amqmysql.model.Content;
import io.amqmysql.model.HaltedException;
import io.amqmysql.model.JobRequest;
import io.amqmysql.model.JobRow;
import io.amqmysql.model.Schedule;
import io.amqmysql.model.Threads;
import io.amqmysql.store.Firing;
import io.amqmysql.store.JobBook;
import io.amqmysql.store.OwnedStore;
import io.amqmysql.store.Step;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.activemq.broker.SuppressReplyException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fires one scheduler's jobs when they are due, on a thread of its own. */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final int PAGE_ROWS = 100;
  private static final long RETRY_MILLIS = 5_000;
  private static final long SHORT_WAIT_MILLIS = 50;

  /** Bounds the error when the clock is set while the thread waits. */
  private static final long MAX_WAIT_MILLIS = 1_000;

  private final String scheduler;
  private final OwnedStore store;
  private final JobPayloads payloads;
  private final Redeliveries redeliveries;
  private final Supplier<Optional<Delivery>> deliveries;

  /** No job is due before this time. It is also each read's lower bound. Guarded by this. */
  private long earliestMillis;

  private @Nullable Thread thread;

  /** The supplier is empty while nobody can take jobs. */
  Dispatcher(
      String scheduler,
      OwnedStore store,
      JobPayloads payloads,
      Redeliveries redeliveries,
      Supplier<Optional<Delivery>> deliveries) {
    this.scheduler = scheduler;
    this.store = store;
    this.payloads = payloads;
    this.redeliveries = redeliveries;
    this.deliveries = deliveries;
  }

  synchronized void start() {
    if (thread == null) {
      thread = Threads.start("scheduler", this::work);
    }
  }

  synchronized void stop() {
    thread = null;
    notifyAll();
  }

  synchronized void lookAt(long dueMillis) {
    if (dueMillis <= earliestMillis) {
      earliestMillis = dueMillis;
      notifyAll();
    }
  }

  private synchronized boolean isRunning() {
    return Thread.currentThread().equals(thread);
  }

  private void work() {
    while (isRunning()) {
      long fromMillis = Long.MAX_VALUE;
      try {
        fromMillis = takeEarliestWhenDue();
        if (fromMillis != Long.MAX_VALUE) {
          fromMillis = fireDue(fromMillis);
        }
      } catch (HaltedException | SuppressReplyException | InterruptedException e) {
        return;
      } catch (IOException | RuntimeException e) {
        LOG.error(
            "Scheduled messages cannot be fired, and are tried again in {} ms", RETRY_MILLIS, e);
        Threads.pause(RETRY_MILLIS);
      } finally {
        lookAt(fromMillis);
      }
    }
  }

  /** Jobs that commit from now on lower the time again, so none falls between two reads. */
  private synchronized long takeEarliestWhenDue() throws InterruptedException {
    while (isRunning()) {
      long waitMillis = earliestMillis - System.currentTimeMillis();
      if (waitMillis <= 0) {
        long earliest = earliestMillis;
        earliestMillis = Long.MAX_VALUE;
        return earliest;
      }
      wait(Math.min(waitMillis, MAX_WAIT_MILLIS));
    }
    return Long.MAX_VALUE;
  }

  /** Returns the time from which to read next. */
  private long fireDue(long fromMillis) throws IOException {
    List<JobRow> page = store.jobs().firstDue(scheduler, fromMillis, PAGE_ROWS);
    for (JobRow job : page) {
      if (job.dueMillis() > System.currentTimeMillis() || !isRunning() || !fire(job)) {
        return job.dueMillis();
      }
    }
    return page.size() < PAGE_ROWS ? Long.MAX_VALUE : page.get(page.size() - 1).dueMillis();
  }

  /** Returns false if nobody can take the job yet. */
  private boolean fire(JobRow job) throws IOException {
    Delivery delivery = deliveries.get().orElse(null);
    if (delivery == null) {
      Threads.pause(SHORT_WAIT_MILLIS);
      return false;
    }
    if (redeliveries.isHeld(job.jobId())) {
      postpone(job, SHORT_WAIT_MILLIS);
      return true;
    }
    Firing firing = store.jobs().beginFiring(job);
    try {
      Optional<Content> content = store.jobs().content(job);
      if (content.isPresent()) {
        deliver(job, content.get(), firing, delivery);
      }
    } finally {
      store.jobs().endFiring(firing);
    }
    return true;
  }

  private void deliver(JobRow job, Content content, Firing firing, Delivery delivery)
      throws IOException {
    try {
      byte[] payload = payloads.toBytes(content.payload());
      Schedule schedule = job.schedule();
      if (schedule.isCron() && schedule.repeat() != 0) {
        store.sequencer().run(List.of(firing, afterFiring(job), repetitions(job, content)));
      } else {
        delivery.deliver(job.jobId(), payload, List.of(firing, afterFiring(job)));
      }
    } catch (UnreadableException e) {
      LOG.error(
          "Scheduled job {} is unreadable, and is moved to the set_aside table. {}",
          job.jobId(),
          e.getMessage());
      store.sequencer().run(List.of(store.jobs().remove(job, e.getMessage())));
    } catch (Exception e) {
      if (!firing.isOver() && isRunning()) {
        postpone(job, RETRY_MILLIS);
        LOG.warn(
            "Scheduled job {} was not delivered, and is tried again in {} ms: {}",
            job.jobId(),
            RETRY_MILLIS,
            e.toString());
      }
    }
  }

  private Step afterFiring(JobRow job) throws IOException {
    Schedule schedule = job.schedule();
    long now = System.currentTimeMillis();
    if (schedule.isCron()) {
      long next = JobBook.nextCronMillis(schedule.cron(), now);
      return next > now
          ? store.jobs().update(job.firedUntil(next))
          : store.jobs().remove(job, null);
    }
    long period = Math.max(0, Math.min(schedule.periodMillis(), Long.MAX_VALUE - now));
    return schedule.repeat() == 0
        ? store.jobs().remove(job, null)
        : store.jobs().update(job.firedUntil(now + period));
  }

  /** Each tick of a cron job with repeats starts a plain job that does the repeating. */
  private Step repetitions(JobRow job, Content content) throws IOException {
    Schedule cron = job.schedule();
    var plain = new Schedule("", cron.delayMillis(), cron.periodMillis(), cron.repeat());
    return store
        .jobs()
        .add(
            new JobRequest(
                scheduler, job.jobId() + "/" + job.firings(), plain, job.destination(), content),
            null);
  }

  /** Lets the jobs behind it go first, and keeps it for as long as it cannot be delivered. */
  private void postpone(JobRow job, long millis) throws IOException {
    Step update = store.jobs().update(job.postponedUntil(System.currentTimeMillis() + millis));
    store.sequencer().run(List.of(update));
  }
}
