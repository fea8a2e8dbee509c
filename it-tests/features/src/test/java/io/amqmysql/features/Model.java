package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Source;
import io.amqmysql.support.Subscriber;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a broker owes each of its readers, kept in plain lists. It knows nothing of the store. */
final class Model {
  record Item(String text, int priority, String colour) {}

  /** A queue, or one durable subscription. */
  static final class Reader {
    private final String destination;
    private final Source source;
    private final @Nullable String colour;

    /** In the order of their commits. */
    private final List<Item> owed = new ArrayList<>();

    /** Acked in a transaction that is prepared. */
    private final Set<Item> undecided = new HashSet<>();

    /** Handed back since the last start, so that the broker chooses when they come again. */
    private final Set<Item> unordered = new HashSet<>();

    private final Set<Item> late = new HashSet<>();

    Reader(String destination, Source source, @Nullable String colour) {
      this.destination = destination;
      this.source = source;
      this.colour = colour;
    }

    Source source() {
      return source;
    }

    String destination() {
      return destination;
    }

    List<Item> available() {
      return owed.stream().filter(item -> !undecided.contains(item)).toList();
    }

    /** All that it has yet to ack for good. */
    List<String> owedTexts() {
      return owed.stream().map(Item::text).toList();
    }

    /** The broker pages no further for a subscriber whose prepared ack is still in its cursor. */
    private boolean isHeldUp() {
      return source instanceof Subscriber && !Collections.disjoint(undecided, unordered);
    }

    boolean hasUndecided() {
      return !undecided.isEmpty();
    }

    /** Checks that the broker may deliver these texts next, and returns their items. */
    List<Item> delivered(List<String> texts) {
      var waiting = new ArrayList<>(available());
      var items = new ArrayList<Item>();
      for (String text : texts) {
        assertThat(waiting).as("what %s is owed", this).extracting(Item::text).contains(text);
        Item item =
            waiting.stream()
                .filter(candidate -> candidate.text().equals(text))
                .findFirst()
                .orElseThrow();
        if (isOrdered(item)) {
          assertThat(waiting.subList(0, waiting.indexOf(item)))
              .as("what %s overtook for %s", item, this)
              .noneMatch(earlier -> sameLane(earlier, item) && isOrdered(earlier));
        }
        waiting.remove(item);
        items.add(item);
      }
      unordered.addAll(items);
      return items;
    }

    void acked(Collection<Item> items) {
      owed.removeAll(items);
      undecided.removeAll(items);
    }

    void prepared(Collection<Item> items) {
      undecided.addAll(items);
    }

    void rolledBack(Collection<Item> items) {
      undecided.removeAll(items);
      unordered.addAll(items);
    }

    private boolean isOrdered(Item item) {
      return !unordered.contains(item) && !late.contains(item);
    }

    private boolean sameLane(Item first, Item second) {
      return !destination.startsWith(PRIORITIZED) || first.priority() == second.priority();
    }

    @Override
    public String toString() {
      return source instanceof Subscriber subscriber ? subscriber.clientId() : destination;
    }
  }

  /** Destinations whose names start with this keep order only within a priority. */
  static final String PRIORITIZED = "prioritized.";

  private final List<Reader> readers = new ArrayList<>();

  List<Reader> readers() {
    return List.copyOf(readers);
  }

  List<Reader> freeReaders() {
    return readers.stream().filter(reader -> !reader.isHeldUp()).toList();
  }

  void add(Reader reader) {
    readers.add(reader);
  }

  void remove(Reader reader) {
    readers.remove(reader);
  }

  void committed(String destination, Item item) {
    for (Reader reader : readers) {
      if (reader.destination.equals(destination)
          && (reader.colour == null || reader.colour.equals(item.colour()))) {
        reader.owed.add(item);
      }
    }
  }

  /** The broker may place a prepared send by the time that it was sent, or by its commit. */
  void committedLate(Item item) {
    readers.forEach(reader -> reader.late.add(item));
  }

  void restarted() {
    readers.forEach(reader -> reader.unordered.clear());
  }

  /** The texts that some reader of this destination has yet to ack for good. */
  List<String> stored(String destination) {
    return readers.stream()
        .filter(reader -> reader.destination.equals(destination))
        .flatMap(reader -> reader.owed.stream())
        .map(Item::text)
        .distinct()
        .toList();
  }
}
