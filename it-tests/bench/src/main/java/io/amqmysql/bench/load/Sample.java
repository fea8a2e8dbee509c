package io.amqmysql.bench.load;

import org.HdrHistogram.Histogram;

/** What happened in one stretch of time. */
public record Sample(long messages, double seconds, long roundTrips, Histogram latencyNanos) {
  public double rate() {
    return messages / seconds;
  }
}
