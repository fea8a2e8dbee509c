package io.amqmysql.simulation.broker;

import io.amqmysql.commit.Ticket;
import io.amqmysql.model.Change;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.order.Ack;
import io.amqmysql.order.Moves;
import io.amqmysql.order.Send;
import io.amqmysql.order.Step;
import io.amqmysql.order.StoredDestination;
import io.amqmysql.recovery.Core;
import io.amqmysql.simulation.check.Letter;
import io.amqmysql.simulation.check.Letters;
import io.amqmysql.simulation.check.Reign;
import io.amqmysql.simulation.check.Unit;
import io.amqmysql.simulation.world.Fault;
import io.amqmysql.simulation.world.World;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends and acks, outside any transaction that the store keeps open. */
final class Messaging {
  private static final int HUGE_SENDS = 200_000;
  private static final List<Integer> PRIORITIES = List.of(4, 4, 4, 0, 9);

  private final World world;
  private final Core core;
  private final Reign reign;
  private final Letters letters;
  private final Directory directory;
  private final Outcomes outcomes;
  private final Waiting waiting;

  Messaging(
      World world,
      Core core,
      Reign reign,
      Letters letters,
      Directory directory,
      Outcomes outcomes,
      Waiting waiting) {
    this.world = world;
    this.core = core;
    this.reign = reign;
    this.letters = letters;
    this.directory = directory;
    this.outcomes = outcomes;
    this.waiting = waiting;
  }

  /** A simulated sender cannot wait for room. */
  boolean hasRoom() {
    return core.commit.waitingTickets() < 60 && core.commit.waitingBytes() < 4 << 20;
  }

  Parcel parcel(StoredDestination destination, Send.Mode mode) {
    int sizeBytes =
        world.random.nextInt(40) == 0
            ? 100_000 + world.random.nextInt(300_000)
            : 100 + world.random.nextInt(900);
    Letter letter =
        letters.make(destination.name, world.any(PRIORITIES), world.random.nextInt(3), sizeBytes);
    letter.damaged = world.strikes(Fault.DAMAGED_ROW);
    return parcel(destination, letter, mode);
  }

  Parcel parcel(StoredDestination destination, Letter letter, Send.Mode mode) {
    world.note("send", letter.id);
    return new Parcel(destination, letter, mode, reign, directory::subscribersOf, world.tally);
  }

  /** Takes a message out of a consumer's hands: mostly the oldest. */
  Receiver.@Nullable Delivery take(Receiver consumer) {
    List<Receiver.Delivery> unacked = consumer.unacked;
    return unacked.isEmpty()
        ? null
        : unacked.remove(world.random.nextInt(4) == 0 ? world.random.nextInt(unacked.size()) : 0);
  }

  Ack ackOf(Receiver.Delivery delivery, Runnable onEffect) {
    world.note("ack", delivery.letter().id);
    return new Ack(
        delivery.consumer().account,
        delivery.row(),
        delivery.letter().id,
        delivery.letter().ending(),
        onEffect);
  }

  void acking(Unit unit, Receiver.Delivery delivery) {
    world.tally.acks++;
    reign.acking(unit, delivery.consumer().box, delivery.letter());
  }

  void send(StoredDestination destination) throws IOException {
    Parcel parcel =
        parcel(
            destination, world.random.nextBoolean() ? Send.Mode.CONFIRMED : Send.Mode.UNCONFIRMED);
    Unit unit = reign.begin(false);
    parcel.unit = unit;
    waiting
        .submitting(() -> core.sequencer.submit(List.of(parcel)))
        .ifPresent(ticket -> outcomes.whenDone(ticket, unit, () -> requireNoReceipt(parcel)));
  }

  /** As a replay to one subscriber does. */
  void sendTo(Receiver subscriber) throws IOException {
    Parcel parcel = parcel(subscriber.destination, Send.Mode.TRANSACTED);
    parcel.letter.onlyFor = subscriber.account.recipient.id();
    Unit unit = reign.begin(true);
    parcel.unit = unit;
    waiting
        .submitting(() -> core.sequencer.submit(List.of(parcel)))
        .ifPresent(ticket -> outcomes.whenDone(ticket, unit, () -> {}));
  }

  /** Sends a row of the outbox, and deletes it, as one unit. */
  void sendFromOutbox(StoredDestination queue, Letter row) throws IOException {
    Parcel parcel = parcel(queue, row, Send.Mode.TRANSACTED);
    Unit unit = reign.begin(true);
    parcel.unit = unit;
    outcomes.of(
        unit,
        () ->
            core.sequencer.run(
                List.of(parcel, Step.of(target -> target.takeFromOutbox(row.id, null)))));
  }

  private void requireNoReceipt(Parcel refused) {
    ProducerMark mark = refused.letter.mark(refused.destinationId());
    if (core.ledger.receipts(mark.producerId()).has(mark.sequence(), mark.destinationId())) {
      throw world.violate(
          "a send is dropped only on proof", refused.letter + " was refused, and has a receipt");
    }
  }

  /** A few sends and acks as one unit, whose client's thread waits elsewhere. */
  void sendAndAckTogether() throws IOException {
    Unit unit = reign.begin(true);
    var steps = new ArrayList<Step>();
    var acked = new ArrayList<Receiver.Delivery>();
    for (int i = world.random.nextInt(6); i >= 0; i--) {
      Receiver.Delivery delivery =
          directory.consumers.isEmpty() || world.random.nextBoolean()
              ? null
              : take(world.any(directory.consumers));
      if (delivery != null) {
        acked.add(delivery);
        steps.add(ackOf(delivery, () -> reign.confirm(unit)));
      } else {
        Parcel parcel = parcel(world.any(directory.known), Send.Mode.TRANSACTED);
        parcel.unit = unit;
        steps.add(parcel);
      }
    }
    Runnable redeliver = () -> acked.forEach(delivery -> delivery.consumer().unacked.add(delivery));
    waiting
        .submitting(() -> core.sequencer.submit(steps))
        .ifPresentOrElse(
            ticket -> {
              acked.forEach(delivery -> acking(unit, delivery));
              outcomes.whenDone(ticket, unit, redeliver);
            },
            redeliver);
  }

  void ack(Receiver consumer, boolean awaited) throws IOException {
    Receiver.Delivery delivery = take(consumer);
    if (delivery != null) {
      ack(delivery, awaited);
    }
  }

  private void ack(Receiver.Delivery delivery, boolean awaited) throws IOException {
    Unit unit = reign.begin(false);
    acking(unit, delivery);
    if (awaited) {
      outcomes.of(unit, () -> core.sequencer.ack(ackOf(delivery, () -> reign.confirm(unit)), true));
    } else {
      core.sequencer.ack(ackOf(delivery, () -> reign.unheard(unit)), false);
    }
  }

  /** As the broker does it: it swallows the dead letter's failure, and acks the original anyway. */
  void deadLetter(Receiver consumer, StoredDestination deadLetters) throws IOException {
    Receiver.Delivery original = take(consumer);
    if (original == null) {
      return;
    }
    Parcel copy = parcel(deadLetters, Send.Mode.CONFIRMED);
    Unit sending = reign.begin(false);
    Unit acking = reign.begin(false);
    copy.unit = sending;
    var spared = new AtomicBoolean();
    Object topic = world.random.nextBoolean() ? new Object() : null;
    Moves.Original kind =
        world.random.nextBoolean() ? Moves.Original.EXPIRED : Moves.Original.STORED;
    Moves.sendDeadLetter(
        original.letter().id,
        topic,
        kind,
        () -> send(copy, sending, original.letter().id),
        () -> true,
        () -> {
          spared.set(true);
          reign.spared(acking);
        });
    if (topic != null && !spared.get()) {
      // That was for a subscriber that is not owed it, and the broker makes no second one.
      Moves.sendDeadLetter(original.letter().id, topic, kind, () -> false, () -> false, () -> {});
    } else {
      Moves.sendDeadLetter(
          "an evicted advisory", null, Moves.Original.GONE, () -> false, () -> false, () -> {});
    }
    Runnable onEffect =
        () -> {
          if (!copy.isCommitted()) {
            throw world.violate(
                "nothing confirmed is lost",
                original.letter() + " is acked, and its dead letter is not stored");
          }
          reign.unheard(acking);
        };
    if (!spared.get()) {
      acking(acking, original);
      reign.heldBack(acking);
    }
    core.sequencer.ack(ackOf(original, onEffect), false);
  }

  private boolean send(Parcel copy, Unit unit, Object originalId) {
    try {
      Ticket ticket = core.sequencer.submit(List.of(copy));
      if (Moves.goOn(originalId, ticket, () -> {})) {
        outcomes.whenDone(ticket, unit, () -> {});
        return true;
      }
      return outcomes.of(unit, () -> core.sequencer.await(ticket));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void rewrite(Receiver consumer) throws IOException {
    if (!consumer.unacked.isEmpty()) {
      Receiver.Delivery delivery = world.any(consumer.unacked);
      outcomes.mayBeRefused(
          () -> core.destinations.rewrite(delivery.row(), delivery.letter().content));
    }
  }

  /** The checker hears nothing of it: its messages must not turn up anywhere. */
  void sendTooMuch(StoredDestination queue) throws IOException {
    world.count(Fault.HUGE_REFUSAL);
    Letter letter = letters.make(queue.name, 4, 0, 1);
    List<Send> sends =
        Stream.generate(
                () -> new Send(queue, letter.content, letter.priority, Send.Mode.TRANSACTED))
            .limit(HUGE_SENDS)
            .toList();
    var steps = new ArrayList<Step>(sends);
    // With more than sends, the ledger rehearses the unit and must undo that too.
    steps.add(Step.of(Change.Target::probe));
    if (outcomes.mayBeRefused(() -> core.sequencer.run(steps))) {
      throw world.violate("confirmed means committed", "a transaction that the server refuses");
    }
  }
}
