package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Source;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Target;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Three people, of whom a selector wants the older two. */
final class SelectorStories extends Chapter {
  private static final String SELECTOR = "age >= 25";

  SelectorStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add("a queue keeps what a selector passed over", this::queue)
        .add("a subscription gets what its selector matches, and leaks no row", this::subscription);
  }

  private Executable queue() throws Exception {
    var queue = broker.queue("applicants");
    sendPeople(queue);
    assertThat(agesIn(queue.where(SELECTOR))).containsExactly(25, 27);
    return () -> {
      assertThat(storedAges("applicants")).containsExactly("23");
      assertThat(agesIn(queue)).containsExactly(23);
      rows.go("applicants");
    };
  }

  private Executable subscription() throws Exception {
    var topic = broker.topic("people");
    var subscriber = topic.subscribe("recruiter", SELECTOR);
    sendPeople(topic);
    return () -> {
      assertThat(database.column("SELECT selector FROM amq_subscribers WHERE topic = 'people'"))
          .containsExactly(SELECTOR);
      assertThat(storedAges("people")).contains("25", "27");
      sendPeople(topic); // The recovered selector must apply to these too.
      assertThat(agesIn(subscriber)).containsExactly(25, 27, 25, 27);
      rows.go("people");
    };
  }

  private static void sendPeople(Target target) throws JMSException {
    for (int age : List.of(23, 25, 27)) {
      target.send(
          session -> {
            var person = session.createMapMessage();
            person.setInt("years", age);
            person.setIntProperty("age", age);
            return person;
          });
    }
  }

  private static List<Integer> agesIn(Source source) throws JMSException {
    var ages = new ArrayList<Integer>();
    for (Message person : source.drainMessages()) {
      ages.add(((MapMessage) person).getInt("years"));
    }
    return ages;
  }

  private List<String> storedAges(String destination) throws SQLException {
    return database.column(
        "SELECT JSON_EXTRACT(properties, '$.age') FROM amq_messages WHERE destination = ? ORDER BY sequence",
        destination);
  }
}
