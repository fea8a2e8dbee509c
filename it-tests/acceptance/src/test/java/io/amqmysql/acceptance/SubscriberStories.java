package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Subscriber;
import io.amqmysql.support.Texts;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** What a durable subscriber is owed. */
final class SubscriberStories extends Chapter {
  SubscriberStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add("a subscriber gets all that was sent since it registered", this::sinceRegistering)
        .add("a listener gets what was sent while it was away", this::listener)
        .add("each client id gets its own copy of one row", this::ownCopy)
        .add("non-persistent messages reach a subscriber until the restart", this::nonPersistent)
        .add("unsubscribing frees the rows that only it held", this::unsubscribing);
  }

  private Executable sinceRegistering() throws Exception {
    var topic = broker.topic("news");
    topic.send("before anybody");
    var early = topic.subscribe("early");
    topic.send("first");
    var late = topic.subscribe("late");
    topic.send("second");
    return () -> {
      topic.send("third");
      rows.are("news", "first", "second", "third");
      assertThat(late.drain()).containsExactly("second", "third");
      assertThat(early.drain()).containsExactly("first", "second", "third");
      rows.go("news");
    };
  }

  private Executable listener() throws Exception {
    var topic = broker.topic("heard");
    var subscriber = topic.subscribe("listener");
    topic.send("a", "b", "c");
    return () -> {
      rows.are("heard", "a", "b", "c");
      var heard = new CopyOnWriteArrayList<Message>();
      try (var receiver = subscriber.receiver(Session.AUTO_ACKNOWLEDGE)) {
        receiver.consumer().setMessageListener(heard::add);
        rows.go("heard");
      }
      assertThat(Texts.of(heard)).containsExactly("a", "b", "c");
    };
  }

  private Executable ownCopy() throws Exception {
    var topic = broker.topic("copied");
    var subscribers =
        Stream.of("north", "south", "west")
            .map(clientId -> new Subscriber(topic, clientId, "same name", null, false))
            .toList();
    for (var subscriber : subscribers) {
      subscriber.register();
    }
    topic.send("a", "b");
    assertThat(subscribers.get(0).drain()).containsExactly("a", "b");
    return () -> {
      assertThat(subscribers.get(0).drain()).isEmpty();
      assertThat(subscribers.get(1).drain()).containsExactly("a", "b");
      rows.are("copied", "a", "b");
      assertThat(subscribers.get(2).drain()).containsExactly("a", "b");
      rows.go("copied");
    };
  }

  private Executable nonPersistent() throws Exception {
    var topic = broker.topic("ticker");
    var subscriber = topic.subscribe("watcher");
    topic.sendNonPersistent("in time");
    rows.are("ticker");
    assertThat(subscriber.receive(1)).containsExactly("in time");
    topic.sendNonPersistent("too late");
    topic.send("lasting");
    rows.are("ticker", "lasting");
    return () -> {
      assertThat(subscriber.drain()).containsExactly("lasting");
      rows.go("ticker");
    };
  }

  private Executable unsubscribing() throws Exception {
    var topic = broker.topic("left");
    var leavesBefore = topic.subscribe("leaves before");
    topic.send("a");
    var leavesAfter = topic.subscribe("leaves after");
    topic.send("b");
    leavesBefore.unsubscribe();
    return () -> {
      assertThat(database.column("SELECT client_id FROM amq_subscribers WHERE topic = 'left'"))
          .containsExactly("leaves after");
      rows.become("left", "b");
      leavesAfter.unsubscribe();
      rows.go("left");
      assertThat(topic.subscribe("leaves before").drain()).isEmpty();
    };
  }
}
