package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.BrokerVersion;
import io.amqmysql.support.Database;
import io.amqmysql.support.Project;
import io.amqmysql.support.Wait;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starts the files that users copy. The demo runs conf/activemq.xml in the 5.x distribution. */
class ConfigurationFilesTest {
  @AutoClose private Database database;

  @BeforeEach
  void createDatabase() throws SQLException {
    database = Database.create();
  }

  @Test
  void theCompleteFileRunsOnActiveMq6() throws Exception {
    var config =
        BrokerConfig.fromFile(Project.file("conf/activemq.xml"))
            .property("activemq.conf", Project.file("conf"))
            .environment("MYSQL_URL", database.url())
            .environment("MYSQL_USER", database.user())
            .environment("MYSQL_PASSWORD", database.password());
    assertKeepsAMessage(config, "amq_messages");
  }

  @ParameterizedTest
  @CsvSource({
    "url.xml, V6, amq_messages",
    "table-prefix.xml, V6, billing_messages",
    "data-source.xml, V6, amq_messages",
    "stock-jdbc-pool.xml, V6, amq_messages",
    "stock-jdbc-pool.xml, V5, amq_messages"
  })
  void aSnippetRuns(String snippet, BrokerVersion version, String view) throws Exception {
    assertKeepsAMessage(BrokerConfig.fromSnippet(snippet, database).version(version), view);
  }

  private void assertKeepsAMessage(BrokerConfig config, String view) throws Exception {
    try (var broker = config.start()) {
      broker.queue("orders").send("kept");
      broker.restart();

      assertThat(database.column("SELECT body FROM " + view)).containsExactly("kept");
      assertThat(broker.queue("orders").drain()).containsExactly("kept");
      Wait.until("the row to go", () -> database.column("SELECT body FROM " + view).isEmpty());
    }
  }
}
