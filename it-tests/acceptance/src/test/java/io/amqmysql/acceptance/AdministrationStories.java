package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerProcess;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Texts;
import javax.management.ObjectName;
import org.junit.jupiter.api.function.Executable;

/** What an operator does through JMX or the web console. */
final class AdministrationStories extends Chapter {
  private final BrokerProcess process;

  AdministrationStories(BrokerProcess broker, Database database) {
    super(broker, database);
    process = broker;
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add("a purged queue holds only what came later", this::purge)
        .add("a deleted queue stays gone, and its name starts afresh", this::deleteQueue)
        .add("a deleted topic takes its messages and subscriptions along", this::deleteTopic);
  }

  private Executable purge() throws Exception {
    var queue = broker.queue("purged");
    queue.send(Texts.numbered("old", 20));
    try (var jmx = process.jmx()) {
      jmx.queue("purged").purge();
    }
    queue.send("new");
    rows.become("purged", "new");
    return () -> {
      assertThat(queue.drain()).containsExactly("new");
      rows.go("purged");
    };
  }

  private Executable deleteQueue() throws Exception {
    var queue = broker.queue("deleted-queue");
    queue.send("a", "b");
    try (var jmx = process.jmx()) {
      jmx.broker().removeQueue(queue.name());
    }
    return () -> {
      assertIsGone(queue.name());
      queue.send("afresh");
      assertThat(queue.drain()).containsExactly("afresh");
      rows.go(queue.name());
    };
  }

  private Executable deleteTopic() throws Exception {
    var topic = broker.topic("deleted-topic");
    var subscriber = topic.subscribe("orphan");
    topic.send("a", "b");
    try (var jmx = process.jmx()) {
      jmx.broker().removeTopic(topic.name());
    }
    return () -> {
      assertIsGone(topic.name());
      assertThat(database.rows("SELECT * FROM amq_subscribers WHERE client_id = 'orphan'"))
          .isEmpty();
      assertThat(subscriber.drain()).isEmpty();
    };
  }

  private void assertIsGone(String name) throws Exception {
    try (var jmx = process.jmx()) {
      var pattern = new ObjectName("org.apache.activemq:destinationName=" + name + ",*");
      assertThat(jmx.connection().queryNames(pattern, null)).isEmpty();
    }
    assertThat(database.rows("SELECT * FROM amq_backlog WHERE destination = ?", name)).isEmpty();
    rows.go(name);
  }
}
