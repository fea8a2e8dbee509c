package io.amqmysql.model;

/**
 * What one recipient is owed at one priority.
 *
 * <p>A destination numbers its messages across all priorities, so a lane sees gaps. An ack
 * therefore settles the gap before its message too, which keeps the settled ranges few.
 */
public final class Lane {
  private final RangeSet settled;
  private long last;
  private long messages;
  private long bytes;

  private boolean undercounted;

  public Lane() {
    this(0, new RangeSet(), 0, Totals.NONE);
  }

  public Lane(long floor, RangeSet settledAboveFloor, long last, Totals owed) {
    this.settled = settledAboveFloor;
    this.settled.add(1, floor);
    this.last = last;
    this.messages = owed.messages();
    this.bytes = owed.bytes();
  }

  public Lane copy() {
    var copy = new Lane(0, settled.copy(), last, totals());
    copy.undercounted = undercounted;
    return copy;
  }

  /** Nothing at or below this sequence is owed. */
  public long floor() {
    return settled.skipFrom(0);
  }

  /** Nothing above this sequence is owed. */
  public long last() {
    return last;
  }

  public Totals totals() {
    return undercounted ? Totals.NONE : new Totals(messages, bytes);
  }

  public String settledRangesAsJson() {
    return settled.toJsonAbove(floor());
  }

  public boolean isDrained() {
    return floor() >= last;
  }

  public boolean owes(long sequence) {
    return sequence <= last && !settled.contains(sequence);
  }

  /** Moves a read position past whatever is settled right after it. */
  public long skipSettled(long position) {
    return settled.skipFrom(position);
  }

  public void add(long sequence, int sizeBytes) {
    if (isDrained()) {
      settled.add(1, sequence - 1);
    }
    last = sequence;
    messages++;
    bytes += sizeBytes;
  }

  /** Counts messages that were stored before the lane existed. */
  public void inherit(Totals older) {
    if (!isDrained()) {
      messages += older.messages();
      bytes += older.bytes();
    }
  }

  public void uncount(int sizeBytes) {
    undercounted |= messages == 0;
    messages--;
    bytes -= sizeBytes;
  }

  /** Whether more rows were acked than counted. It then reports none, which a start looks into. */
  public boolean isUndercounted() {
    return undercounted;
  }

  /** False if the count cannot be that of the sequences that are owed. */
  public boolean hasPlausibleCount() {
    return isDrained() ? messages == 0 : messages > 0 && messages <= last - settled.size();
  }

  /** The same lane with other counts. */
  public Lane recounted(Totals owed) {
    return new Lane(0, settled.copy(), last, owed);
  }

  /** Passes a message that was given a sequence, and then refused. */
  public void skip(long previous, long sequence) {
    settle(isDrained() ? 0 : previous, sequence);
  }

  /** Records that nothing is owed after one sequence and through another. */
  public void settle(long after, long through) {
    settled.add(after + 1, through);
    last = Math.max(last, through);
    if (isDrained()) {
      // Rows deleted by hand were never uncounted; this is where the counts come right again.
      messages = 0;
      bytes = 0;
      undercounted = false;
    }
  }
}
