package io.amqmysql.faults.history;

import io.amqmysql.faults.history.Event.Item;
import io.amqmysql.faults.history.Event.Outcome;
import io.amqmysql.faults.history.Event.Receipt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * All events of a run, in one order. A seed repeats faults but not timing, so this is the proof.
 */
public final class History {
  private final List<Entry> entries = new ArrayList<>();

  private record Entry(Instant time, Event event) {}

  public synchronized void add(Event event) {
    entries.add(new Entry(Instant.now(), event));
  }

  /** Returns the number by which to end the operation. */
  public synchronized long begin(boolean transaction, List<Item> sends, List<Receipt> acks) {
    long operation = entries.size();
    add(new Event.Began(operation, transaction, List.copyOf(sends), List.copyOf(acks)));
    return operation;
  }

  public void end(long operation, Outcome outcome) {
    add(new Event.Ended(operation, outcome));
  }

  public synchronized List<Event> events() {
    return entries.stream().map(Entry::event).toList();
  }

  public synchronized void writeTo(Path file) throws IOException {
    Files.write(file, entries.stream().map(entry -> entry.time() + " " + entry.event()).toList());
  }
}
