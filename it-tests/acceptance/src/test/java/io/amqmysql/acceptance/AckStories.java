package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Source;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Target;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import org.apache.activemq.ActiveMQSession;
import org.junit.jupiter.api.function.Executable;

/** Every way to acknowledge, on a queue and on a durable subscription. */
final class AckStories extends Chapter {
  /** Acks some of five messages, and returns those that must come back. */
  private interface Acker {
    String[] ackSome(Source source) throws Exception;
  }

  AckStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    add(stories, "auto", source -> receiveTwo(source, Session.AUTO_ACKNOWLEDGE));
    add(stories, "dups-ok", source -> receiveTwo(source, Session.DUPS_OK_ACKNOWLEDGE));
    add(stories, "client", AckStories::ackThreeOfFour);
    add(stories, "individual", AckStories::ackSecondAndFourth);
    add(stories, "backwards", AckStories::ackBackwards);
  }

  private void add(Stories stories, String mode, Acker acker) {
    stories.add(
        mode + " acks on a queue stay, and the rest comes back",
        () -> {
          var queue = broker.queue("queue-" + mode);
          return story(queue.name(), queue, queue, acker);
        });
    stories.add(
        mode + " acks of a subscriber stay, and the rest comes back",
        () -> {
          var topic = broker.topic("topic-" + mode);
          return story(topic.name(), topic, topic.subscribe(mode), acker);
        });
  }

  private Executable story(String name, Target target, Source source, Acker acker)
      throws Exception {
    target.send("1", "2", "3", "4", "5");
    String[] unacked = acker.ackSome(source);
    return () -> {
      rows.become(name, unacked);
      assertThat(source.drain()).containsExactly(unacked);
      rows.go(name);
    };
  }

  private static String[] receiveTwo(Source source, int ackMode) throws JMSException {
    // A DUPS_OK subscriber acks once per half a prefetch, and what is left over without waiting.
    var oneAtATime = source.broker().withClients(factory -> factory.getPrefetchPolicy().setAll(1));
    try (var receiver = source.receiver(oneAtATime, ackMode)) {
      assertThat(receiver.receive(2)).containsExactly("1", "2");
    }
    return new String[] {"3", "4", "5"};
  }

  private static String[] ackThreeOfFour(Source source) throws JMSException {
    try (var receiver = source.receiver(Session.CLIENT_ACKNOWLEDGE)) {
      receiver.take(3).get(2).acknowledge();
      assertThat(receiver.receive(1)).containsExactly("4");
    }
    return new String[] {"4", "5"};
  }

  private static String[] ackSecondAndFourth(Source source) throws JMSException {
    source.receiveAllAndAckOnly("2", "4");
    return new String[] {"1", "3", "5"};
  }

  private static String[] ackBackwards(Source source) throws JMSException {
    try (var receiver = source.receiver(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE)) {
      var messages = receiver.take(5);
      for (int index : new int[] {4, 3, 1, 0}) {
        messages.get(index).acknowledge();
      }
    }
    return new String[] {"3"};
  }
}
