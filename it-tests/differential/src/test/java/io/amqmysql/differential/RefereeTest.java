package io.amqmysql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.differential.model.Copy;
import io.amqmysql.differential.model.Finding;
import io.amqmysql.differential.model.Finding.Kind;
import io.amqmysql.differential.model.Letter;
import io.amqmysql.differential.model.Model;
import io.amqmysql.differential.model.Outcome;
import io.amqmysql.differential.model.Referee;
import io.amqmysql.differential.story.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each kind of finding, beside the nearest history that is allowed. */
class RefereeTest {
  private static final String QUEUE = "q.a";

  private final Model model = new Model(Step.of("broker").with("priorities", "on"));
  private final Referee referee = new Referee(model);

  @Test
  void aCrashMayLoseOnlyWhatIsUnconfirmed() {
    model.send(letter("confirmed", 4), QUEUE, Outcome.CONFIRMED);
    model.send(letter("asynchronous", 4), QUEUE, Outcome.UNCONFIRMED);
    model.restarted(true);
    referee.ended(List.of());

    assertThat(findings()).containsExactly(Kind.LOST + " confirmed");
  }

  @Test
  void anUnconfirmedAckHoldsAfterACleanStopButNotAfterACrash() {
    for (boolean crash : List.of(true, false)) {
      model.send(letter("crash " + crash, 4), QUEUE, Outcome.CONFIRMED);
      model.ack(deliver("crash " + crash), Outcome.UNCONFIRMED);
      model.restarted(crash);
      deliver("crash " + crash);
    }

    assertThat(findings()).containsExactly(Kind.CAME_BACK + " crash false");
  }

  @Test
  void onlyAnotherPriorityMayOvertake() {
    for (Letter letter : List.of(letter("first", 4), letter("second", 4), letter("urgent", 9))) {
      model.send(letter, QUEUE, Outcome.CONFIRMED);
    }
    List.of("urgent", "second", "first", "first", "other").forEach(this::deliver);

    assertThat(findings())
        .containsExactly(
            Kind.DISORDERED + " first is overtaken by second",
            Kind.DOUBLED + " first",
            Kind.STRAY + " other");
  }

  @Test
  void aTransactionInDoubtIsWholeOrAbsent() {
    var copies = new ArrayList<>(model.route(letter("one", 4), QUEUE));
    copies.addAll(model.route(letter("two", 4), QUEUE));
    model.commit(copies, Outcome.UNKNOWN);
    model.ack(deliver("one"), Outcome.CONFIRMED);
    referee.ended(List.of());

    assertThat(findings()).containsExactly(Kind.LOST + " two");
  }

  @Test
  void aRefusedDeadLetterMustBeSomewhere() {
    for (String label : List.of("set aside", "nowhere")) {
      model.send(letter(label, 4), QUEUE, Outcome.CONFIRMED);
      model.refusing(true);
      model.deadLetter(deliver(label));
      model.refusing(false);
    }
    referee.ended(List.of("set aside"));

    assertThat(findings()).containsExactly(Kind.LOST + " nowhere is nowhere");
  }

  @Test
  void theRowsAreWhatIsOwed() {
    List.of("acked", "stored", "missing")
        .forEach(label -> model.send(letter(label, 4), QUEUE, Outcome.CONFIRMED));
    model.ack(deliver("acked"), Outcome.CONFIRMED);
    referee.stored(Map.of(QUEUE, List.of("acked", "stored")));

    assertThat(findings())
        .containsExactly(
            Kind.TABLES + " missing has no row", Kind.TABLES + " acked still has a row");
  }

  private static Letter letter(String label, int priority) {
    return new Letter(label, label, "producer", priority, "red", true, false, Set.of());
  }

  private List<Copy> deliver(String label) {
    return referee.delivered(QUEUE, label, "", false).stream().toList();
  }

  private List<String> findings() {
    return referee.findings().stream().map((Finding it) -> it.kind() + " " + it.detail()).toList();
  }
}
