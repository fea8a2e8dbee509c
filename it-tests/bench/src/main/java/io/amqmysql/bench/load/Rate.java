package io.amqmysql.bench.load;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import org.HdrHistogram.Histogram;

/**
 * The three samples that follow a warm-up.
 *
 * @param level false if the rate was still rising when the warm-up reached its cap
 */
public record Rate(List<Sample> samples, boolean level) {
  static final int MAX_WARM_UPS = 4;

  private static final int SAMPLES = 3;
  private static final double LEVEL = 0.9;

  /** Samples until the one before the last three has reached 90% of their median. */
  public static Rate onceLevel(Callable<Sample> sampler, int maxWarmUps) throws Exception {
    var taken = new ArrayList<Sample>();
    while (true) {
      taken.add(sampler.call());
      int warmUps = taken.size() - SAMPLES;
      if (warmUps > 0) {
        var last = List.copyOf(taken.subList(warmUps, taken.size()));
        boolean level = taken.get(warmUps - 1).rate() >= LEVEL * sortedRates(last)[SAMPLES / 2];
        if (level || warmUps == maxWarmUps) {
          return new Rate(last, level);
        }
      }
    }
  }

  private static double[] sortedRates(List<Sample> samples) {
    return samples.stream().mapToDouble(Sample::rate).sorted().toArray();
  }

  public double median() {
    return sortedRates(samples)[SAMPLES / 2];
  }

  /** Half the distance from the slowest sample to the fastest, as a share of the median. */
  public double spread() {
    var rates = sortedRates(samples);
    return (rates[SAMPLES - 1] - rates[0]) / 2 / median();
  }

  public double roundTripsPerMessage() {
    return (double) samples.stream().mapToLong(Sample::roundTrips).sum()
        / samples.stream().mapToLong(Sample::messages).sum();
  }

  /** Empty if nothing was sent. */
  public OptionalDouble latencyMillis(double percentile) {
    var all = new Histogram(3);
    samples.forEach(sample -> all.add(sample.latencyNanos()));
    return all.getTotalCount() == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(all.getValueAtPercentile(percentile) / 1e6);
  }
}
