package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import io.amqmysql.support.Project;
import io.amqmysql.support.Store;
import io.amqmysql.support.Wait;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchemaTest {
  @AutoClose private Database database;

  @BeforeEach
  void createDatabase() throws SQLException {
    database = Database.create();
  }

  @Test
  void anAccountWithoutDdlRightsWorksOnTablesThatADbaCreated() throws Exception {
    database.executeScript(Files.readString(Project.file("sql/schema.sql")));
    var account = database.newAccount("SELECT, INSERT, UPDATE, DELETE");
    try (var broker = BrokerConfig.on(Store.mysql(database).as(account)).jmx().start()) {
      var queue = broker.queue("orders");
      var topic = broker.topic("prices");
      var subscriber = topic.subscribe("shop");
      queue.send("order");
      topic.send("price", "never read");

      broker.killAndStart();

      assertThat(queue.drain()).containsExactly("order");
      assertThat(subscriber.receive(1)).containsExactly("price");
      subscriber.unsubscribe();
      queue.send("deleted with its queue");
      try (var jmx = broker.jmx()) {
        jmx.broker().removeQueue("orders");
      }
      Wait.until("the rows to go", () -> database.messageRows() == 0);
      assertThat(broker.log()).doesNotContain("denied", account.password());
    }
  }

  @Test
  void aNewerFormatIsRefusedUntouched() throws Exception {
    try (var broker = BrokerConfig.on(database).start()) {
      broker.queue("orders").send("from the future");
      broker.stop();
      database.execute("UPDATE amq_store SET format_version = 99");
      database.execute("DROP VIEW amq_backlog"); // A newer format need not have it.
      var before = contents();

      broker.config().attribute("deleteAllMessagesOnStartup", true);
      broker.launch();

      assertThat(broker.awaitExit()).isEqualTo(1);
      assertThat(broker.log()).containsPattern("format.* 99");
      assertThat(contents()).isEqualTo(before);
    }
  }

  private Map<String, Object> contents() throws SQLException {
    var contents = new HashMap<String, Object>();
    for (String table : database.column("SHOW TABLES")) {
      contents.put(table, database.column("SHOW CREATE TABLE " + table));
    }
    for (String table : database.column("SHOW FULL TABLES WHERE Table_type = 'BASE TABLE'")) {
      contents.put(table, database.rows("SELECT * FROM " + table));
    }
    return contents;
  }
}
