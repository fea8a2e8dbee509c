package io.amqmysql.model;

/**
 * When a job fires.
 *
 * @param cron a cron entry, or empty
 * @param repeat firings after the first, or -1 for no end
 */
public record Schedule(String cron, long delayMillis, long periodMillis, int repeat) {
  public boolean isCron() {
    return !cron.isEmpty();
  }
}
