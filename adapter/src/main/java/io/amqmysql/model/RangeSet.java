package io.amqmysql.model;

import java.util.Arrays;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** A set of sequence numbers, held as sorted ranges that neither overlap nor touch. */
public final class RangeSet {
  private static final Pattern NOT_DIGITS = Pattern.compile("\\D+");

  /** First and last member of each range, in turn. */
  private long[] bounds;

  private int ranges;

  public RangeSet() {
    this(new long[4], 0);
  }

  private RangeSet(long[] bounds, int ranges) {
    this.bounds = bounds;
    this.ranges = ranges;
  }

  public RangeSet copy() {
    return new RangeSet(Arrays.copyOf(bounds, 2 * ranges + 2), ranges);
  }

  public void add(long first, long last) {
    if (first > last) {
      return;
    }
    int from = firstEndingAtOrAfter(first - 1);
    int to = from;
    while (to < ranges && bounds[2 * to] <= last + 1) {
      to++;
    }
    long mergedFirst = to > from ? Math.min(first, bounds[2 * from]) : first;
    long mergedLast = to > from ? Math.max(last, bounds[2 * to - 1]) : last;
    if (2 * ranges + 2 > bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    System.arraycopy(bounds, 2 * to, bounds, 2 * from + 2, 2 * (ranges - to));
    bounds[2 * from] = mergedFirst;
    bounds[2 * from + 1] = mergedLast;
    ranges += 1 - (to - from);
  }

  public long size() {
    long members = 0;
    for (int range = 0; range < ranges; range++) {
      members += bounds[2 * range + 1] - bounds[2 * range] + 1;
    }
    return members;
  }

  public boolean contains(long sequence) {
    return skipFrom(sequence - 1) >= sequence;
  }

  /** The end of the unbroken run of members that follows a position, or the position itself. */
  public long skipFrom(long position) {
    int range = firstEndingAtOrAfter(position + 1);
    return range < ranges && bounds[2 * range] <= position + 1 ? bounds[2 * range + 1] : position;
  }

  /** The ranges above a floor, as in {@code [[5,9],[12,12]]}. */
  public String toJsonAbove(long floor) {
    var json = new StringJoiner(",", "[", "]");
    for (int range = firstEndingAtOrAfter(floor + 1); range < ranges; range++) {
      json.add("[" + bounds[2 * range] + "," + bounds[2 * range + 1] + "]");
    }
    return json.toString();
  }

  public static RangeSet fromJson(String json) {
    long[] numbers =
        NOT_DIGITS
            .splitAsStream(json)
            .filter(n -> !n.isEmpty())
            .mapToLong(Long::parseLong)
            .toArray();
    var set = new RangeSet();
    for (int i = 0; i + 1 < numbers.length; i += 2) {
      set.add(numbers[i], numbers[i + 1]);
    }
    return set;
  }

  private int firstEndingAtOrAfter(long sequence) {
    int low = 0;
    int high = ranges;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (bounds[2 * middle + 1] < sequence) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
