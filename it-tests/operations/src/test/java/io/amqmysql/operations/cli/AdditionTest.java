package io.amqmysql.operations.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Subscriber;
import io.amqmysql.support.Texts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code import --add} appends to a store that holds messages. */
class AdditionTest {
  @AutoClose private final Site site = new Site();

  AdditionTest() throws Exception {}

  @Test
  void eachSubscriberGetsItsOwnAndARepeatDoublesNothingThatWasConsumed() throws Exception {
    fillBothStores(List.of("old"));

    site.importKahaDb("--add").output();
    assertDelivered(List.of("old"));

    site.onKahaDb().close();
    site.importKahaDb("--add").endedWith(0, "has had all of");
    assertThat(site.database.messageRows()).isZero();
  }

  @Test
  @Tag("slow")
  void aKilledAdditionLeavesTheEarlierMessagesAndIsRunAgain(@TempDir Path folder) throws Exception {
    List<String> texts = List.of(Texts.numbered("m", 1500));
    fillBothStores(texts);
    // Holds the import up within the topic, once the queue is done.
    site.database.execute(
        """
        CREATE TRIGGER slow BEFORE INSERT ON amq_message FOR EACH ROW
        SET @slept = IF(NEW.destination_id > 0 AND NEW.sequence > 700, SLEEP(0.002), 0)""");
    Object[] command = {
      "import", "--add", "--from-kahadb", site.kahaDb, "--no-scheduler", "--scratch", folder
    };
    try (var killed = site.cli.start(folder.resolve("out"), command)) {
      killed.await("rows of both kinds", () -> site.database.messageRows() > texts.size() + 10);
    }
    site.database.execute("DROP TRIGGER slow");

    assertThat(site.refusal()).contains("The store is incomplete", "SET unfinished_import = NULL");
    site.importKahaDb().endedWith(3, "with --add");
    assertThat(site.database.bodiesIn("orders")).startsWith("earlier");

    site.cli.run(command).endedWith(0, "Taking back");
    assertDelivered(texts);
  }

  @Test
  @Tag("slow")
  void whatAChangedSourceSharesWithTheStoreIsNotDoubled() throws Exception {
    fillBothStores(List.of("old"));
    site.importKahaDb("--add").output();
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").send("later");
      broker.topic("news").send("later");
    }

    assertThat(site.importKahaDb("--add").output()).contains("holds them already: 2");

    assertDelivered(List.of("old", "later"));
  }

  @Test
  @Tag("slow")
  void aSubscriptionWithAnotherSelectorIsRefusedAndTheStoreStillStarts() throws Exception {
    try (var broker = site.onKahaDb()) {
      broker.topic("news").subscribe("picky", "n = 1");
    }
    try (var broker = site.onMySql(adapter -> adapter.setIgnoreKahaDb(true))) {
      broker.topic("news").subscribe("picky", "n = 2");
    }

    site.importKahaDb("--add").endedWith(3, "picky:picky", "another selector");

    site.onMySql().close();
  }

  @Test
  @Tag("slow")
  void stockTablesAreAddedOnceByTheCommandThatCheckAndTheStartPrint() throws Exception {
    try (var broker = site.onStockTables("")) {
      broker.queue("orders").send("old");
    }
    assertThat(site.cli.run("check").output()).contains("No broker starts", "import --from-jdbc");
    try (var broker = site.onMySql(adapter -> adapter.setIgnoreStockTables(true))) {
      broker.queue("orders").send("earlier");
    }
    String refusal = site.refusal();

    site.cli.runAdvised(refusal, "--add").output();
    try (var broker = site.onMySql()) {
      assertThat(broker.queue("orders").drain()).containsExactly("earlier", "old");
    }

    site.cli.runAdvised(refusal, "--add").endedWith(0, "has had all of");
    assertThat(site.database.messageRows()).isZero();
  }

  private void fillBothStores(List<String> old) throws Exception {
    try (var broker = site.onKahaDb()) {
      broker.topic("news").subscribe("both");
      broker.topic("news").subscribe("there");
      for (var target : List.of(broker.queue("orders"), broker.topic("news"))) {
        try (var sender = target.transactedSender()) {
          sender.send(old.toArray(String[]::new));
          sender.commit();
        }
      }
    }
    try (var broker = site.onMySql(adapter -> adapter.setIgnoreKahaDb(true))) {
      broker.topic("news").subscribe("both");
      broker.topic("news").subscribe("here");
      broker.queue("orders").send("earlier");
      broker.topic("news").send("earlier");
    }
  }

  private void assertDelivered(List<String> added) throws Exception {
    var all = new ArrayList<>(List.of("earlier"));
    all.addAll(added);
    try (var broker = site.onMySql()) {
      var news = broker.topic("news");
      assertThat(broker.queue("orders").drain()).isEqualTo(all);
      assertThat(new Subscriber(news, "both", "both", null, false).drain()).isEqualTo(all);
      assertThat(new Subscriber(news, "there", "there", null, false).drain()).isEqualTo(added);
      assertThat(new Subscriber(news, "here", "here", null, false).drain())
          .containsExactly("earlier");
    }
  }
}
