package io.amqmysql.transfer;

import io.amqmysql.model.JobRow;
import io.amqmysql.model.Schedule;
import io.amqmysql.scheduler.JobPayloads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.activemq.broker.scheduler.Job;
import org.apache.activemq.broker.scheduler.JobScheduler;
import org.apache.activemq.store.kahadb.scheduler.JobSchedulerStoreImpl;
import org.apache.activemq.util.ByteSequence;

/** The scheduled messages in a broker's folder, where both stock stores keep them. */
public final class SchedulerSource extends Source {
  private static final String SCHEDULER = "JMS";

  private final String description;
  private final KahaFolder original;
  private final JobSchedulerStoreImpl store;
  private final JobPayloads payloads;

  private SchedulerSource(
      String description, KahaFolder original, JobSchedulerStoreImpl store, int openWireVersion) {
    this.description = description;
    this.original = original;
    this.store = store;
    this.payloads = new JobPayloads(openWireVersion);
  }

  /** Works on a copy, which it makes in the scratch folder. */
  public static SchedulerSource open(
      Path folder, int openWireVersion, Path scratch, Consumer<String> progress) throws Exception {
    var original = new KahaFolder(folder, "scheduleDB.data", scratch);
    return original.openCopy(
        progress,
        copy ->
            new SchedulerSource(
                "the scheduler folder " + folder.toAbsolutePath(),
                original,
                KahaStores.jobs(copy),
                openWireVersion));
  }

  @Override
  String description() {
    return description;
  }

  @Override
  long messageCount() {
    return 0;
  }

  /** Empties the copy from the front, since a list of all jobs has every body and no exact time. */
  @Override
  void readInto(Sink sink) throws Exception {
    JobScheduler scheduler = store.getJobScheduler(SCHEDULER);
    var repeating = new HashSet<String>();
    for (long due = scheduler.getNextScheduleTime();
        due != -1;
        due = scheduler.getNextScheduleTime()) {
      for (Job job : scheduler.getAllJobs(due, due)) {
        if (isSecondCopy(job, repeating)) {
          continue;
        }
        JobPayloads.Parsed parsed = payloads.parse(new ByteSequence(job.getPayload()));
        var schedule =
            new Schedule(
                Objects.toString(job.getCronEntry(), ""),
                job.getDelay(),
                job.getPeriod(),
                job.getRepeat());
        sink.job(
            new JobRow(
                0,
                SCHEDULER,
                job.getJobId(),
                schedule,
                parsed.destination(),
                job.getStart(),
                due,
                job.getExecutionCount(),
                parsed.content().sizeBytes()),
            parsed.content());
      }
      scheduler.removeAllJobs(due, due);
    }
  }

  /** Replaying its journal after a crash, KahaDB can add a job again that it had rescheduled. */
  private static boolean isSecondCopy(Job job, Set<String> repeating) {
    boolean repeats =
        job.getRepeat() != 0
            || job.getExecutionCount() > 0
            || !Objects.toString(job.getCronEntry(), "").isEmpty();
    return repeats && !repeating.add(job.getStart() + " " + job.getJobId());
  }

  @Override
  void requireUnchanged() throws IOException {
    original.requireUnchanged();
  }

  @Override
  public void close() throws IOException {
    try (original) {
      KahaStores.stop(store);
    }
  }
}
