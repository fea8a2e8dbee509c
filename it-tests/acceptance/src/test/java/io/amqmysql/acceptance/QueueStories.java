package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Texts;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** Sending to queues, and reading them in the ways that JMS offers. */
final class QueueStories extends Chapter {
  QueueStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add("persistent messages survive in order", this::persistent)
        .add("non-persistent messages write no row and do not survive", this::nonPersistent)
        .add("new messages line up behind recovered ones", this::newBehindOld)
        .add("browsing takes nothing", this::browsing)
        .add("a group keeps its order and its consumer", this::groups);
  }

  private Executable persistent() throws Exception {
    String[] texts = Texts.numbered("order ", 250); // More than one page.
    var queue = broker.queue("persistent");
    queue.send(texts);
    rows.are("persistent", texts);
    return () -> {
      rows.are("persistent", texts);
      assertThat(queue.drain()).containsExactly(texts);
      rows.go("persistent");
    };
  }

  private Executable nonPersistent() throws Exception {
    var queue = broker.queue("mixed");
    queue.sendNonPersistent("fleeting");
    queue.send("lasting");
    assertThat(queue.browse()).containsExactlyInAnyOrder("fleeting", "lasting");
    rows.are("mixed", "lasting");
    return () -> {
      assertThat(queue.drain()).containsExactly("lasting");
      rows.go("mixed");
    };
  }

  private Executable newBehindOld() throws Exception {
    var queue = broker.queue("line");
    queue.send("a", "b", "c");
    assertThat(queue.receive(1)).containsExactly("a");
    return () -> {
      queue.send("d");
      rows.are("line", "b", "c", "d");
      assertThat(queue.drain()).containsExactly("b", "c", "d");
      rows.go("line");
    };
  }

  private Executable browsing() throws Exception {
    var queue = broker.queue("browsed");
    queue.send("a", "b", "c");
    assertThat(queue.browse()).containsExactly("a", "b", "c");
    return () -> {
      assertThat(queue.browse()).containsExactly("a", "b", "c");
      rows.are("browsed", "a", "b", "c");
      assertThat(queue.drain()).containsExactly("a", "b", "c");
      rows.go("browsed");
    };
  }

  private Executable groups() throws Exception {
    var queue = broker.queue("grouped");
    try (var sender = queue.sender()) {
      for (int i = 1; i <= 10; i++) {
        sender.send("red" + i, Map.of("JMSXGroupID", "red"));
        sender.send("blue" + i, Map.of("JMSXGroupID", "blue"));
      }
    }
    return () -> {
      assertThat(
              database.column(
                  "SELECT body FROM amq_messages WHERE group_id = 'red' ORDER BY sequence"))
          .containsExactly(Texts.numbered("red", 10));
      try (var first = queue.receiver(Session.AUTO_ACKNOWLEDGE);
          var second = queue.receiver(Session.AUTO_ACKNOWLEDGE)) {
        assertThat(List.of(first.receive(10), second.receive(10)))
            .containsExactlyInAnyOrder(
                List.of(Texts.numbered("red", 10)), List.of(Texts.numbered("blue", 10)));
      }
      rows.go("grouped");
    };
  }
}
