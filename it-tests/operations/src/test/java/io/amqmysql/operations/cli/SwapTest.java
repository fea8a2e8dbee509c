package io.amqmysql.operations.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.activemq.ScheduledMessage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A start that would strand or repeat messages stops, and the command that it prints mends that.
 */
class SwapTest {
  private static final Map<String, Long> IN_AN_HOUR =
      Map.of(ScheduledMessage.AMQ_SCHEDULED_DELAY, 3_600_000L);

  @AutoClose private final Site site = new Site();

  SwapTest() throws Exception {}

  @Test
  void kahaDbIsSwappedWithoutAnImportAndAddedLater() throws Exception {
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").send("old");
    }
    assertThat(site.refusal())
        .contains(
            "mysql import --from-kahadb " + site.kahaDb + " --no-scheduler\n", "ignoreKahaDb");

    try (var broker = site.onMySql(adapter -> adapter.setIgnoreKahaDb(true))) {
      broker.queue("orders").send("new");
    }
    site.onMySql().close();
    site.touchAllFiles();
    site.onMySql().close();

    try (var broker = site.onKahaDb()) {
      broker.queue("orders").send("newest");
    }
    site.cli.runAdvised(site.refusal(), "--add").output();
    try (var broker = site.onMySql()) {
      assertThat(broker.queue("orders").drain()).containsExactly("new", "old", "newest");
    }
  }

  @Test
  void afterAnExportAndATimeOnKahaDbTheOutdatedStoreIsReplaced() throws Exception {
    try (var broker = site.onMySql()) {
      broker.queue("orders").send("consumed", "left");
    }
    site.cli.run("export", "--to-kahadb", site.kahaDb).output();
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").receiveAllAndAckOnly("consumed");
      broker.queue("orders").send("newer");
    }

    String refusal = site.refusal();
    assertThat(refusal).doesNotContain("--add");
    site.cli.runAdvised(refusal, "--replace").output();

    try (var broker = site.onMySql()) {
      assertThat(broker.queue("orders").drain()).containsExactly("left", "newer");
    }
  }

  @Test
  void stockTablesWithAPrefixAreNoticedAndSoIsWhatIsConsumedAfterARehearsal() throws Exception {
    try (var broker = site.onStockTables("A_")) {
      broker.queue("orders").send("first", "second");
    }
    site.cli.runAdvised(site.refusal(), "--from-table-prefix A_").output();
    site.onStockTables("A_").close();
    site.onMySql().close();

    try (var broker = site.onStockTables("A_")) {
      broker.queue("orders").drain();
    }

    assertThat(site.refusal()).contains("a broker has used", "--replace", "ignoreStockTables");
    try (var broker = site.onMySql(adapter -> adapter.setIgnoreStockTables(true))) {
      broker.queue("orders").drain();
    }
    site.onMySql().close();
  }

  @Test
  void aFolderWithNothingInItStopsNoStart() throws Exception {
    site.setup = service -> service.setSchedulerSupport(true);
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").send("consumed");
      broker.queue("orders").drain();
    }
    try (var broker = site.onMySql()) {
      assertThat(broker.queue("orders").drain()).isEmpty();
    }
  }

  @Test
  void aPrefixThatIsMistypedMakesNoSecondStore() throws Exception {
    site.onMySql().close();
    long tables = site.database.column("SHOW TABLES").size();
    boolean foldsCase = site.database.number("SELECT @@lower_case_table_names") != 0;
    for (String prefix : new String[] {"amq", "amq__", "_amq_", foldsCase ? "AMQ" : "AMQ_"}) {
      assertThatThrownBy(() -> site.onMySql(adapter -> adapter.setTablePrefix(prefix)))
          .hasMessageContainingAll("The tablePrefix " + prefix + " ", "write amq_.");
    }
    assertThat(site.database.column("SHOW TABLES")).hasSize((int) tables);
  }

  @Test
  void jobsThatABrokerOnThisStoreKeptOnItsDiskAreNotAbandoned() throws Exception {
    site.setup = service -> service.setSchedulerSupport(true);
    try (var broker = site.onMySqlWithJobsOnDisk()) {
      broker.queue("orders").send("stored");
      broker.queue("later").send("job", IN_AN_HOUR);
    }

    // In this order, a broker settles on the scheduler's folder before it meets the adapter.
    EmbeddedBroker.Setup application =
        service -> {
          service.setBrokerName("broker");
          service.setDataDirectoryFile(site.data.toFile());
          service.setSchedulerSupport(true);
          service.getSystemUsage();
          service.setPersistenceAdapter(EmbeddedBroker.adapter(site.database));
        };
    String refusal = catchThrowable(() -> EmbeddedBroker.start(application)).getMessage();
    assertThat(refusal)
        .contains("import --add --from-scheduler " + site.scheduler + "\n", "ignoreKahaDb");
    site.cli.runAdvised(refusal, "--add").output();

    EmbeddedBroker.start(application).close();
    assertThat(site.database.column("SELECT body FROM amq_scheduled")).containsExactly("job");
    assertThat(site.database.bodiesIn("orders")).containsExactly("stored");
  }

  @Test
  @Tag("slow")
  void anExportThatKahaDbOnlyOpenedStopsNoStart() throws Exception {
    site.setup = service -> service.setSchedulerSupport(true);
    try (var broker = site.onMySql()) {
      broker.topic("news").subscribe("away", "n > 1");
      broker.topic("news").send("headline", Map.of("n", 2));
      broker.queue("later").send("job", IN_AN_HOUR);
    }
    site.cli.run("export", "--to-kahadb", site.kahaDb, "--to-scheduler", site.scheduler).output();
    site.onKahaDb().close();

    site.onMySql().close();

    assertThat(site.database.bodiesIn("news")).containsExactly("headline");
  }

  @Test
  @Tag("slow")
  void aRehearsalOnACopyIsNoticedWhenTheRealFolderHasBeenDrained(@TempDir Path copy)
      throws Exception {
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").send("rehearsed");
    }
    for (String name : site.kahaDb.toFile().list()) {
      Files.copy(site.kahaDb.resolve(name), copy.resolve(name));
    }
    site.cli.run("import", "--from-kahadb", copy, "--no-scheduler").output();
    site.onMySql().close();
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").drain();
    }

    site.cli.runAdvised(site.refusal(), "--replace").output();

    try (var broker = site.onMySql()) {
      assertThat(broker.queue("orders").drain()).isEmpty();
    }
  }

  @Test
  @Tag("slow")
  void aJobThatFiredAfterARehearsalDoesNotFireAgain() throws Exception {
    site.setup = service -> service.setSchedulerSupport(true);
    try (var broker = site.onKahaDb()) {
      broker.queue("later").send("job", Map.of(ScheduledMessage.AMQ_SCHEDULED_DELAY, 4000L));
    }
    site.cli.runAdvised(site.refusal(), "--from-scheduler").output();
    try (var broker = site.onKahaDb()) {
      assertThat(broker.queue("later").receive(1)).containsExactly("job");
      var jobs = broker.service().getJobSchedulerStore().getJobScheduler("JMS");
      Wait.until("the job is gone", () -> jobs.getAllJobs().isEmpty());
    }

    site.cli.runAdvised(site.refusal(), "--replace").output();

    assertThat(site.database.number("SELECT COUNT(*) FROM amq_job")).isZero();
    site.onMySql().close();
  }

  @Test
  @Tag("slow")
  void anImportThatLeftNoStampsIsStillKnown() throws Exception {
    site.setup = service -> service.setSchedulerSupport(true);
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").send("old");
      broker.queue("later").send("job", IN_AN_HOUR);
    }
    Object[] add = {
      "import", "--add", "--from-kahadb", site.kahaDb, "--from-scheduler", site.scheduler
    };
    site.cli.runAdvised(site.refusal(), "--from-scheduler").output();
    site.dropStamps();
    try (var broker = site.onMySql()) {
      assertThat(broker.queue("orders").drain()).containsExactly("old");
      broker.service().getJobSchedulerStore().getJobScheduler("JMS").removeAllJobs();
    }
    site.onMySql().close();

    assertThat(site.cli.run(add).output()).containsPattern("  messages +0\n");
    site.touchAllFiles();
    site.onMySql().close();

    assertThat(site.database.number("SELECT COUNT(*) FROM amq_job")).isZero();
  }

  @Test
  @Tag("slow")
  void consumingFromStockTablesIsNoticedAfterAnImportThatLeftNoStamps() throws Exception {
    try (var broker = site.onStockTables("")) {
      broker.queue("orders").send("first", "second");
    }
    site.cli.runAdvised(site.refusal(), "--from-jdbc").output();
    site.dropStamps();
    try (var broker = site.onStockTables("")) {
      broker.queue("orders").receiveAllAndAckOnly("first");
    }

    site.cli.runAdvised(site.refusal(), "--replace").output();
    site.dropStamps();

    try (var broker = site.onMySql()) {
      assertThat(broker.queue("orders").drain()).containsExactly("second");
    }
    site.onMySql().close();
  }

  @Test
  @Tag("slow")
  void aFolderThatCannotBeReadStopsAFirstStart() throws Exception {
    try (var broker = site.onKahaDb()) {
      broker.queue("orders").send("in the first journal", "x".repeat(2 << 20), "in another");
    }
    Files.delete(site.kahaDb.resolve("db-1.log"));

    assertThat(site.refusal()).contains("cannot tell whether", "ignoreKahaDb");
  }
}
