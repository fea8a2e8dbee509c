package io.amqmysql.faults.history;

import static io.amqmysql.faults.history.Event.Outcome.CONFIRMED;
import static io.amqmysql.faults.history.Event.Outcome.ROLLED_BACK;
import static io.amqmysql.faults.history.Event.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.amqmysql.faults.history.Event.Item;
import io.amqmysql.faults.history.Event.Outcome;
import io.amqmysql.faults.history.Event.Receipt;
import io.amqmysql.faults.history.Violation.Kind;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CheckerTest {
  private static final Item FIRST = new Item("orders", "shop", 1);
  private static final Item SECOND = new Item("orders", "shop", 2);
  private static final Item NEWS = new Item("news", "shop", 3);

  private final History history = new History();

  @BeforeEach
  void subscribe() {
    history.add(new Event.Subscribed("orders", "orders"));
    history.add(new Event.Subscribed("alice", "news"));
    history.add(new Event.Subscribed("bob", "news"));
  }

  @Test
  void acceptsMessagesThatEveryReaderConsumesOnce() {
    send(CONFIRMED, FIRST, SECOND, NEWS);
    consume("orders", FIRST, SECOND);
    consume("alice", NEWS);
    consume("bob", NEWS);
    assertFinds();
  }

  @Test
  void findsAConfirmedMessageThatOneSubscriberNeverGot() {
    send(CONFIRMED, NEWS);
    consume("alice", NEWS);
    assertThat(Checker.check(history.events()))
        .containsExactly(new Violation(Kind.LOST, "news/shop#3 at bob"));
  }

  @Test
  void findsAMessageThatVanishedAfterItsAckWasRolledBack() {
    send(CONFIRMED, FIRST);
    transact(ROLLED_BACK, List.of(), deliver("orders", FIRST));
    assertFinds(Kind.LOST);
  }

  @Test
  void letsAnUnconfirmedSendBeLostOrLate() {
    send(UNKNOWN, NEWS);
    history.begin(false, List.of(FIRST), List.of());
    send(CONFIRMED, SECOND);
    consume("orders", SECOND, FIRST);
    consume("alice", NEWS);
    assertFinds();
  }

  @Test
  void letsAnUnconfirmedAckWorkOrNot() {
    send(CONFIRMED, FIRST, SECOND);
    ack(UNKNOWN, deliver("orders", FIRST));
    ack(UNKNOWN, deliver("orders", SECOND));
    consume("orders", FIRST);
    assertFinds();
  }

  @Test
  void findsADeliveryAfterAConfirmedAck() {
    send(CONFIRMED, FIRST);
    consume("orders", FIRST, FIRST);
    assertFinds(Kind.REDELIVERED);
  }

  @Test
  void tellsASecondCopyFromARedelivery() {
    send(CONFIRMED, FIRST);
    consume("orders", FIRST);
    var receipt = new Receipt("orders", FIRST);
    history.add(new Event.Delivered(receipt, 99));
    ack(CONFIRMED, receipt);
    assertFinds(Kind.STORED_TWICE);
  }

  @Test
  void letsADeadLetterComeAgainOnlyAsASecondCopy() {
    history.add(new Event.Subscribed("undertaker", "offers", 1, Event.Promise.AT_LEAST_ONCE));
    var one = new Item("offers", "shop", 4);
    var other = new Item("offers", "shop", 5);
    send(CONFIRMED, one, other);
    transact(CONFIRMED, List.of(), deliver("undertaker", one), deliver("undertaker", other));
    var secondCopy = new Receipt("undertaker", other);
    history.add(new Event.Delivered(secondCopy, 99));
    ack(CONFIRMED, secondCopy);
    assertFinds();

    consume("undertaker", one);
    assertFinds(Kind.REDELIVERED, Kind.PARTIAL_TRANSACTION);
  }

  @Test
  void findsOneProducersMessagesOutOfOrder() {
    send(CONFIRMED, FIRST, SECOND);
    consume("orders", SECOND, FIRST);
    assertFinds(Kind.OUT_OF_ORDER);
  }

  @Test
  void letsProducersOvertakeEachOther() {
    var other = new Item("orders", "warehouse", 1);
    send(CONFIRMED, other, SECOND);
    consume("orders", SECOND, other);
    assertFinds();
  }

  @Test
  void findsATransactionThatReachedOnlySomeReaders() {
    transact(UNKNOWN, List.of(FIRST, NEWS));
    consume("orders", FIRST);
    consume("alice", NEWS);
    assertFinds(Kind.PARTIAL_TRANSACTION);
  }

  @Test
  void findsATransactionWhoseAckWorkedWithoutItsSend() {
    send(CONFIRMED, FIRST);
    transact(UNKNOWN, List.of(SECOND), deliver("orders", FIRST));
    assertFinds(Kind.PARTIAL_TRANSACTION);
  }

  @Test
  void letsAnUnconfirmedTransactionBeAbsentAndThenWhole() {
    send(CONFIRMED, FIRST);
    transact(UNKNOWN, List.of(NEWS), deliver("orders", FIRST));
    transact(UNKNOWN, List.of(SECOND), deliver("orders", FIRST));
    consume("orders", SECOND);
    assertFinds();
  }

  @Test
  void findsDeliveriesThatWereRolledBackNeverSentOrMisrouted() {
    transact(ROLLED_BACK, List.of(FIRST));
    send(UNKNOWN, NEWS);
    consume("orders", FIRST, SECOND, NEWS);
    assertFinds(Kind.PHANTOM, Kind.PHANTOM, Kind.PHANTOM);
  }

  @Test
  void reportsWhatTheHarnessSawInTheDatabase() {
    history.add(new Event.DuplicateRows("ID:1"));
    history.add(new Event.RowsLeft("amq_message", 2));
    history.add(new Event.Stalled("a master"));
    history.add(new Event.Note("a fault"));
    assertFinds(Kind.STORED_TWICE, Kind.ROWS_LEFT, Kind.STALLED);
  }

  @Test
  void findsWhatTheStoresHistoryDoublesInventsOrLacks() {
    var third = new Item("orders", "shop", 4);
    send(CONFIRMED, FIRST, SECOND, third);
    consume("orders", FIRST, SECOND, third);
    List.of(FIRST, FIRST, NEWS)
        .forEach(item -> history.add(new Event.Finished(new Receipt("orders", item))));
    history.add(new Event.HistoryEnded(Set.of("orders"), 1));
    assertFinds(Kind.HISTORY, Kind.HISTORY, Kind.HISTORY);
  }

  @Test
  void refusesAHistoryWithADestinationThatNobodyReads() {
    send(CONFIRMED, new Item("nowhere", "shop", 1));
    assertThatIllegalArgumentException().isThrownBy(() -> Checker.check(history.events()));
  }

  private void send(Outcome outcome, Item... items) {
    for (var item : items) {
      history.end(history.begin(false, List.of(item), List.of()), outcome);
    }
  }

  private Receipt deliver(String reader, Item item) {
    var receipt = new Receipt(reader, item);
    history.add(new Event.Delivered(receipt, item.number()));
    return receipt;
  }

  private void ack(Outcome outcome, Receipt receipt) {
    history.end(history.begin(false, List.of(), List.of(receipt)), outcome);
  }

  private void consume(String reader, Item... items) {
    for (var item : items) {
      ack(CONFIRMED, deliver(reader, item));
    }
  }

  private void transact(Outcome outcome, List<Item> sends, Receipt... acks) {
    history.end(history.begin(true, sends, List.of(acks)), outcome);
  }

  private void assertFinds(Kind... kinds) {
    assertThat(Checker.check(history.events())).extracting(Violation::kind).containsExactly(kinds);
  }
}
