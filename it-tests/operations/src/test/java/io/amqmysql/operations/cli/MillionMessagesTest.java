package io.amqmysql.operations.cli;

import static io.amqmysql.support.BrokerVersion.V6;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import io.amqmysql.support.Folders;
import io.amqmysql.support.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backlog larger than the command line's 256 MB heap moves in both directions. */
@Tag("slow")
class MillionMessagesTest {
  private static final int MESSAGES = 1_000_000;
  private static final int PER_TRANSACTION = 1000;

  @TempDir Path folder;

  @Test
  void aMillionMessagesMoveInFromKahaDbAndOutAgain() throws Exception {
    try (var database = Database.create();
        var broker = BrokerConfig.on(Store.kahaDb()).heap("1g").fullSpeed().start()) {
      try (var sender = broker.queue("deep").transactedSender()) {
        for (int n = 1; n <= MESSAGES; n++) {
          sender.send("%-300d".formatted(n));
          if (n % PER_TRANSACTION == 0) {
            sender.commit();
          }
        }
      }
      broker.stop();
      var cli = new Cli(V6, database).fullSpeed();

      assertThat(
              cli.run(
                      "import",
                      "--from-kahadb",
                      broker.dataFolder().resolve("kahadb"),
                      "--no-scheduler",
                      "--scratch",
                      folder)
                  .output())
          .containsPattern("messages +" + MESSAGES + "\n");
      assertThat(
              database.number(
                  "SELECT COUNT(*) FROM amq_messages WHERE CAST(RTRIM(body) AS UNSIGNED) = sequence"))
          .isEqualTo(MESSAGES);

      Folders.delete(broker.dataFolder());
      assertThat(cli.run("export", "--to-kahadb", broker.dataFolder().resolve("kahadb")).output())
          .containsPattern("messages +" + MESSAGES + "\n");
      broker.start();
      assertThat(broker.queue("deep").receive(2)).map(String::strip).containsExactly("1", "2");
    }
  }
}
