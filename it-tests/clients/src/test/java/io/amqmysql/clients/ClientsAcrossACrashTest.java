package io.amqmysql.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.BrokerProcess;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Wait;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Each client leaves work unfinished on one broker, which is then killed and started again. */
class ClientsAcrossACrashTest {
  /** An encoding with no room for a foreign message id, so reading with it would lose the id. */
  private static final int OLDER_OPENWIRE_VERSION = 9;

  @AutoClose private BrokerProcess broker;
  @AutoClose private Database database;

  @TestFactory
  Stream<DynamicTest> acrossACrash(@TempDir Path transactionLog) throws Exception {
    database = Database.create();
    broker =
        BrokerConfig.on(database)
            .connector("stomp", "")
            .connector("mqtt", "")
            .connector("amqp", "")
            .start();

    var stories = new Stories();
    new StompStories(broker, database).addTo(stories);
    new MqttStories(broker).addTo(stories);
    new AmqpStories(broker, database).addTo(stories);
    new SpringStories(broker).addTo(stories);
    new NarayanaStories(broker, database, transactionLog).addTo(stories);
    stories.add("no row is left once every client has finished", () -> this::awaitNoRows);

    broker.config().attribute("storeOpenWireVersion", OLDER_OPENWIRE_VERSION);
    return stories.across(broker::killAndStart);
  }

  private void awaitNoRows() {
    Wait.untilAsserted(
        () -> assertThat(database.rows("SELECT destination, body FROM amq_messages")).isEmpty());
  }
}
