package io.amqmysql.differential.model;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** One delivery that a reader is owed, or may get. */
public final class Copy {
  final Letter letter;
  final Inbox inbox;

  /** The queue or topic that stores it. */
  final String place;

  final Set<String> marks;

  /** The destination in its header. */
  String address;

  /** The places that it was in before. */
  String path = "";

  /** Where a retry sends it. */
  String formerAddress = "";

  /** It must come. Otherwise it may. */
  boolean certain = true;

  /** It may still turn up after its reader was found empty. */
  boolean late;

  boolean ordered;

  /** A consumer has handed it back, so it may have lost its place until the next start. */
  boolean displaced;

  boolean expired;

  /** A consumer or a transaction has it. */
  boolean held;

  boolean deliveredBefore;

  /** The copies of its transaction, if nobody knows whether that committed. */
  List<Copy> sameFate = List.of();

  Copy(Letter letter, Inbox inbox, String place, String address) {
    this.letter = letter;
    this.inbox = inbox;
    this.place = place;
    this.address = address;
    marks = new TreeSet<>(letter.marks());
    ordered = !letter.producer().isEmpty();
  }

  public Letter letter() {
    return letter;
  }

  /** False if the reader has had other copies with this label, which can look different. */
  public boolean isUnique() {
    return !marks.contains("twin") && !late;
  }

  /** The same for two copies that must look alike. */
  public String history() {
    return letter.label()
        + " at "
        + path
        + inbox.name
        + (marks.contains("replayed") ? " again" : "");
  }

  public boolean isCertain() {
    return certain;
  }

  public void mark(String mark) {
    marks.add(mark);
  }

  /** The broker forgets who had it. */
  void restarted() {
    displaced = false;
    marks.remove("outlived a consumer");
    marks.remove("handed back");
  }

  void doubt() {
    sameFate = List.of();
    certain = false;
    ordered = false;
  }

  /** A further delivery that may come. */
  Copy twin() {
    var twin = new Copy(letter, inbox, place, address);
    mark("twin");
    twin.marks.addAll(marks);
    twin.formerAddress = formerAddress;
    twin.doubt();
    return twin;
  }
}
