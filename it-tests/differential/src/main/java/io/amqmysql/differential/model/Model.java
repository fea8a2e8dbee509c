package io.amqmysql.differential.model;

import io.amqmysql.differential.story.Names;
import io.amqmysql.differential.story.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What JMS and the store's guarantees owe each reader. It is told what clients did and what they
 * were answered. {@link Referee} holds deliveries and rows against it.
 */
public final class Model {
  final Step config;
  final Map<String, Inbox> inboxes = new TreeMap<>();

  /** By label: messages that must turn up somewhere, though no single copy is certain. */
  final Map<String, Copy> pledged = new HashMap<>();

  private final Routes routes;

  /** For each queue or topic, the ids that its broker may take for duplicates. */
  private final Map<String, Set<String>> idsSeen = new HashMap<>();

  private final Map<String, List<Letter>> published = new LinkedHashMap<>();
  private final List<Runnable> undoneByCrash = new ArrayList<>();
  private boolean refusing;

  public Model(Step config) {
    this.config = config;
    routes = new Routes(config);
  }

  /** The reader that a story means: dead.X stands for wherever X's dead letters go. */
  public String reader(String name) {
    return name.startsWith(Names.DEAD_PREFIX)
        ? routes.deadLettersOf(name.substring(Names.DEAD_PREFIX.length()))
        : name;
  }

  /** Dead-letter queues come last, since reading the others can fill them. */
  public List<String> readers() {
    var names = new ArrayList<>(inboxes.keySet());
    names.sort((a, b) -> Boolean.compare(Names.isDead(a), Names.isDead(b)));
    return names;
  }

  Inbox inbox(String reader) {
    return inboxes.computeIfAbsent(reader, queue -> new Inbox(queue, "", ""));
  }

  /** The copies that must come, and that nobody holds. */
  public List<Copy> owed(String reader, String selector) {
    return (reader.equals(Names.ANY_QUEUE) ? Names.QUEUES : List.of(reader))
        .stream()
            .flatMap(name -> inbox(name).copies.stream())
            .filter(copy -> copy.certain && !copy.held && copy.letter.matches(selector))
            .toList();
  }

  public boolean mayHoldExpired(String reader) {
    return inbox(reader).copies.stream().anyMatch(copy -> copy.expired);
  }

  public boolean holdsAny(String reader) {
    return inbox(reader).copies.stream().anyMatch(copy -> copy.held);
  }

  /** The copies that a send would make now. */
  public List<Copy> route(Letter letter, String to) {
    var copies = new ArrayList<Copy>();
    for (Routes.Stop stop : routes.of(to)) {
      if (Names.isTopic(stop.place())) {
        published.computeIfAbsent(stop.place(), topic -> new ArrayList<>()).add(letter);
        if (letter.expires()) { // On arrival, also if nobody subscribes.
          mayDie(new Copy(letter, new Inbox("", "", ""), stop.place(), stop.address()));
        }
        for (Inbox inbox : inboxes.values()) {
          if (inbox.covers(stop.place()) && letter.matches(inbox.selector)) {
            copies.add(new Copy(letter, inbox, stop.place(), stop.address()));
          }
        }
      } else {
        copies.add(new Copy(letter, inbox(stop.place()), stop.place(), stop.address()));
      }
      if (!seenAt(stop.place()).add(letter.id())) {
        copies.stream().filter(copy -> copy.place.equals(stop.place())).forEach(this::duplicate);
      }
    }
    return copies;
  }

  private Set<String> seenAt(String place) {
    return idsSeen.computeIfAbsent(place, any -> new HashSet<>());
  }

  /** A broker may deliver a second message with the same id, drop it, or make it a dead letter. */
  private void duplicate(Copy copy) {
    copy.doubt();
    copy.mark("twin");

    if (!Names.isDead(copy.place) || config.is("deadLetters", "individual")) {
      mayDie(copy);
    }
  }

  private void mayDie(Copy copy) {
    String queue = routes.deadLettersOf(copy.place);
    var dead = new Copy(copy.letter, inbox(queue), queue, queue);
    dead.marks.addAll(copy.marks);
    dead.formerAddress = copy.address;
    dead.doubt();
    dead.late = true;
    seenAt(queue).add(copy.letter.id());
    dead.inbox.copies.add(dead);
  }

  /** A send outside a transaction. */
  public void send(Letter letter, String to, Outcome outcome) {
    // Such a send fails for one destination after another has it, or after subscribers have.
    boolean partly = outcome == Outcome.ABSENT && (Names.isTopic(to) || routes.of(to).size() > 1);
    store(route(letter, to), partly ? Outcome.UNKNOWN : outcome);
  }

  /** A send whose sender could not know that it had arrived, and repeated it. */
  public void sendTwice(Letter letter, String to) {
    send(letter, to, Outcome.CONFIRMED);
    send(letter, to, Outcome.CONFIRMED);
  }

  /** The sends of a transaction. */
  public void commit(List<Copy> copies, Outcome outcome) {
    List<Copy> together =
        copies.stream()
            .filter(c -> c.certain && c.letter.persistent() && !c.letter.expires())
            .toList();
    store(copies, outcome);
    if (outcome == Outcome.UNKNOWN) {
      together.forEach(copy -> copy.sameFate = together);
    }
  }

  /**
   * A branch's send also may reach subscriptions made since, and need not reach a removed queue.
   */
  public List<Copy> reroute(List<Copy> copies, Letter letter, String to) {
    var all = new ArrayList<>(copies);
    for (Routes.Stop stop : routes.of(to)) {
      for (Inbox inbox : inboxes.values()) {
        boolean reached = inbox.covers(stop.place()) || inbox.name.equals(stop.place());
        if (reached && copies.stream().noneMatch(copy -> copy.inbox == inbox)) {
          var copy = new Copy(letter, inbox, stop.place(), stop.address());
          copy.doubt();
          copy.late = true;
          all.add(copy);
        }
      }
    }
    return all;
  }

  private void store(List<Copy> copies, Outcome outcome) {
    for (Copy copy : copies) {
      if (refusing) {
        copy.mark("sent in a refusal");
      }
      if (outcome == Outcome.ABSENT) {
        copy.inbox.remove(copy, "never stored");
        continue;
      }
      copy.inbox.copies.add(copy);
      List<Copy> alike = copy.inbox.labelled(copy.letter.label());
      if (alike.size() > 1) {
        alike.forEach(twin -> twin.mark("twin"));
      }
      if (copy.letter.expires() && !Names.isDead(copy.place) && !copy.marks.contains("moved")) {
        expire(copy, outcome);
      } else if (outcome == Outcome.UNKNOWN || !copy.letter.persistent()) {
        copy.doubt();
        copy.late = true;
      } else if (outcome == Outcome.UNCONFIRMED && refusing) {
        pledge(copy);
      }
      if (outcome == Outcome.UNCONFIRMED) {
        undoneByCrash.add(
            () -> {
              pledged.remove(copy.letter.label(), copy);
              doubtEverywhere(copy.letter);
            });
      }
    }
  }

  private void doubtEverywhere(Letter letter) {
    inboxes.values().forEach(inbox -> inbox.labelled(letter.label()).forEach(Copy::doubt));
  }

  /** The client hides an expired message. The broker makes it a dead letter when it notices. */
  private void expire(Copy copy, Outcome outcome) {
    copy.expired = true;
    copy.doubt();
    if (routes.keepsExpired()) {
      mayDie(copy);
      if (copy.inbox.isQueue() && outcome != Outcome.UNKNOWN) {
        pledged.put(copy.letter.label(), copy);
      }
    }
  }

  private void pledge(Copy copy) {
    if (copy.certain) {
      pledged.put(copy.letter.label(), copy);
    }
    copy.doubt();
    copy.late = true;
  }

  public void ack(Collection<Copy> copies, Outcome outcome) {
    for (Copy copy : List.copyOf(copies)) {
      leave(copy, outcome, "acked");
    }
  }

  private void leave(Copy copy, Outcome outcome, String why) {
    if (refusing) {
      copy.mark("left in a refusal");
    }
    switch (outcome) {
      case ABSENT -> handBack(List.of(copy));
      case UNKNOWN -> {
        handBack(List.of(copy));
        copy.doubt();
        copy.late = true;
      }
      case CONFIRMED -> copy.inbox.remove(copy, why);
      case UNCONFIRMED -> {
        copy.inbox.remove(copy, why);
        undoneByCrash.add(() -> copy.inbox.copies.add(copy.twin()));
      }
    }
  }

  public void handBack(Collection<Copy> copies) {
    for (Copy copy : copies) {
      copy.held = false;
      copy.displaced = true;
      copy.mark("handed back");
    }
  }

  /** The broker puts what it had prefetched first, but behind what an earlier one handed back. */
  public void consumerLeft(String reader, boolean selective) {
    for (String name : reader.equals(Names.ANY_QUEUE) ? Names.QUEUES : List.of(reader)) {
      for (Copy copy : inbox(name).copies) {
        boolean again = !copy.marks.add("outlived a consumer");
        copy.displaced |= selective || (again && copy.inbox.isQueue());
      }
    }
  }

  public void deadLetter(Collection<Copy> copies) {
    for (Copy copy : List.copyOf(copies)) {
      if (routes.keepsDeadLetters() && !Names.isDead(copy.place)) {
        copy.mark("dead letter");
        move(copy, routes.deadLettersOf(copy.place), Outcome.UNCONFIRMED);
      } else {
        if (config.is("deadLetters", "individual")) {
          mayDie(copy); // Such a dead-letter queue has one of its own.
        }
        leave(copy, Outcome.UNCONFIRMED, "discarded");
      }
    }
  }

  /** A send of the same message, and then an ack: it can end in both places, but not in neither. */
  public void move(Copy copy, String to, Outcome outcome) {
    if (copy.inbox.isQueue() && !copy.marks.contains("twin")) {
      seenAt(copy.place).remove(copy.letter.id());
    }
    boolean sure = outcome == Outcome.UNCONFIRMED && !refusing;
    List<Copy> made = duplicateTo(copy, to, sure ? outcome : Outcome.UNKNOWN);
    if (sure) {
      boolean certain = copy.certain && made.stream().anyMatch(next -> next.certain);
      leave(copy, outcome, "moved away");
      if (certain) {
        undoneByCrash.add(() -> pledgeIfStillOwed(copy, made));
      }
    } else {
      seenAt(copy.place).add(copy.letter.id());
      if (made.stream().anyMatch(next -> !next.marks.contains("twin"))) {
        pledge(copy);
      }
      leave(copy, Outcome.UNKNOWN, "moved away");
    }
  }

  private void pledgeIfStillOwed(Copy copy, List<Copy> made) {
    if (made.stream().allMatch(next -> next.inbox.copies.contains(next))) {
      pledged.put(copy.letter.label(), copy);
    }
  }

  public void copy(Copy copy, String to, Outcome outcome) {
    duplicateTo(copy, to, refusing ? Outcome.UNKNOWN : outcome);
  }

  private List<Copy> duplicateTo(Copy copy, String to, Outcome outcome) {
    List<Copy> made = route(copy.letter, to);
    for (Copy next : made) {
      next.marks.addAll(copy.marks);
      next.marks.remove("handed back");
      next.mark("moved");
      next.formerAddress = copy.address;
      next.path = copy.path + copy.place + " > ";
      next.ordered = false;
      next.certain &= copy.certain;
      next.late = copy.late;
    }
    store(made, outcome);
    return made;
  }

  /** Sends every dead letter back. If fewer went than were owed, nobody knows which. */
  public void retry(String reader, int count) {
    Outcome outcome = count >= owed(reader, "").size() ? Outcome.UNCONFIRMED : Outcome.UNKNOWN;
    for (Copy copy : List.copyOf(inbox(reader).copies)) {
      copy.mark("retried");
      if (!copy.certain) {
        pledged.remove(copy.letter.label());
      }
      move(copy, copy.formerAddress, copy.certain ? outcome : Outcome.UNKNOWN);
    }
  }

  /** The queue's messages crossed a bridge, and came back. */
  public void replay(String queue) {
    for (Copy copy : List.copyOf(inbox(queue).copies)) {
      copy.mark("replayed");
      copy.ordered = false;
      copy.deliveredBefore = false;
      if (config.has("mirror") && !copy.expired) {
        store(route(copy.letter, Names.MIRROR_PREFIX + queue), Outcome.UNKNOWN);
      }
      // The ack may be undone, and the message is then stored twice.
      undoneByCrash.add(() -> copy.inbox.copies.add(copy.twin()));
    }
  }

  public void delete(Copy copy, Outcome outcome) {
    pledged.remove(copy.letter.label());
    leave(copy, refusing || copy.late ? Outcome.UNKNOWN : outcome, "deleted");
  }

  /** What a prepared branch holds may go too, and keep a purge from reaching all the rest. */
  public void purge(String queue, Outcome outcome) {
    boolean holds = holdsAny(queue);
    for (Copy copy : List.copyOf(inbox(queue).copies)) {
      boolean held = copy.held;
      delete(copy, holds ? Outcome.UNKNOWN : outcome);
      copy.held = held;
    }
  }

  /** For sends to a queue that is removed before their commit, and a noLocal subscriber's own. */
  public void mayMiss(List<Copy> copies, String reader) {
    for (Copy copy : copies) {
      if (copy.inbox.name.equals(reader)) {
        copy.doubt();
        copy.late = true;
      }
    }
  }

  /** A retroactive subscription may get earlier messages from the store and from the policy. */
  public void subscribe(String name, String topic, String selector, boolean retroactive) {
    unsubscribe(name);
    var inbox = new Inbox(name, topic, selector);
    inboxes.put(name, inbox);
    published.forEach(
        (place, letters) -> {
          for (Letter letter : letters) {
            if (retroactive && inbox.covers(place)) {
              var copy = new Copy(letter, inbox, place, place);
              copy.mark("retroactive");
              copy.doubt();
              copy.late = true;
              inbox.copies.addAll(List.of(copy, copy.twin()));
              if (letter.expires()) {
                mayDie(copy);
              }
            }
          }
        });
  }

  public void unsubscribe(String name) {
    Inbox inbox = inboxes.remove(name);
    if (inbox != null) {
      inbox.copies.forEach(copy -> pledged.remove(copy.letter.label(), copy));
    }
  }

  /** While MySQL refuses changes, one that nobody waits for may be set aside. */
  public void refusing(boolean refusing) {
    this.refusing = refusing;
  }

  /** All that the broker has is stored, as after a clean stop. */
  public void flushed() {
    undoneByCrash.clear();
  }

  public void restarted(boolean crashed) {
    if (crashed) {
      undoneByCrash.forEach(Runnable::run);
    }
    flushed();
    for (Inbox inbox : inboxes.values()) {
      inbox.copies.forEach(Copy::restarted);
      inbox.gone.values().forEach(Copy::restarted);
    }
    markAll(crashed ? "crash" : "restart");
  }

  public void markAll(String mark) {
    inboxes.values().forEach(inbox -> inbox.copies.forEach(copy -> copy.mark(mark)));
  }
}
