package io.amqmysql.model;

import org.jspecify.annotations.Nullable;

/**
 * A stored job, without its message.
 *
 * @param id the store's own key, since the broker's job ids can repeat
 */
public record JobRow(
    long id,
    String scheduler,
    String jobId,
    Schedule schedule,
    @Nullable DestinationName destination,
    long startMillis,
    long dueMillis,
    int firings,
    int sizeBytes) {

  public JobRow postponedUntil(long nextDueMillis) {
    return new JobRow(
        id,
        scheduler,
        jobId,
        schedule,
        destination,
        startMillis,
        nextDueMillis,
        firings,
        sizeBytes);
  }

  /** The same job after one more firing. */
  public JobRow firedUntil(long nextDueMillis) {
    boolean countsDown = !schedule.isCron() && schedule.repeat() > 0;
    var remaining =
        new Schedule(
            schedule.cron(),
            schedule.delayMillis(),
            schedule.periodMillis(),
            countsDown ? schedule.repeat() - 1 : schedule.repeat());
    return new JobRow(
        id,
        scheduler,
        jobId,
        remaining,
        destination,
        startMillis,
        nextDueMillis,
        firings + 1,
        sizeBytes);
  }
}
