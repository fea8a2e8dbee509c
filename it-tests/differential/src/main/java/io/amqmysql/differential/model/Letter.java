package io.amqmysql.differential.model;

import java.util.Set;
import java.util.TreeSet;

/**
 * A message, as far as the model cares.
 *
 * @param label names it, as a property that every copy keeps
 * @param id stands for its JMS message id, by which a broker tells duplicates
 * @param producer whose order it has to keep, or empty for none
 * @param marks where it came from, in words for a report
 */
public record Letter(
    String label,
    String id,
    String producer,
    int priority,
    String colour,
    boolean persistent,
    boolean expires,
    Set<String> marks) {
  /** The same content, sent as a new persistent message. */
  public Letter again(String newLabel, String newId, String newProducer, String mark) {
    var more = new TreeSet<>(marks);
    more.add(mark);
    return new Letter(newLabel, newId, newProducer, priority, colour, true, false, more);
  }

  /** A selector is a colour, or empty. */
  public boolean matches(String selector) {
    return selector.isEmpty() || selector.equals(colour);
  }
}
