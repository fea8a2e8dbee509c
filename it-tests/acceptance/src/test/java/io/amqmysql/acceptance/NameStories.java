package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Subscriber;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Names and text that a database's character set or collation could confuse. */
final class NameStories extends Chapter {
  private static final List<String> NAMES = List.of("Orders", "orders", "订单", "📦");

  NameStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add("four similar names are four queues, whose text SQL can read", this::queues)
        .add("four similar client ids are four subscribers", this::subscribers);
  }

  private static String textFor(String name) {
    return name + ": naïve 'café' \\ 你好 😀";
  }

  private Executable queues() throws Exception {
    for (String name : NAMES) {
      broker.queue(name).send(textFor(name));
    }
    return () -> {
      for (String name : NAMES) {
        rows.are(name, textFor(name));
        assertThat(broker.queue(name).drain()).containsExactly(textFor(name));
        rows.go(name);
      }
    };
  }

  private Executable subscribers() throws Exception {
    var topic = broker.topic("新闻");
    var subscribers = new ArrayList<Subscriber>();
    for (String name : NAMES) {
      subscribers.add(topic.subscribe(name));
      topic.send(name);
    }
    return () -> {
      assertThat(
              database.column(
                  "SELECT client_id FROM amq_subscribers WHERE topic = ?", topic.name()))
          .containsExactlyInAnyOrderElementsOf(NAMES);
      for (int i = 0; i < NAMES.size(); i++) {
        assertThat(subscribers.get(i).drain()).isEqualTo(NAMES.subList(i, NAMES.size()));
      }
      rows.go(topic.name());
    };
  }
}
