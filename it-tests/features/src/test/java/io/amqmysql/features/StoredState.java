package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Database;
import io.amqmysql.support.Subscriber;
import java.sql.SQLException;
import java.util.List;

/** What the views show. Rows with the ignored body, which the model does not track, only count. */
record StoredState(Database database, String ignoredBody) {
  void requireEqualTo(Model model) throws SQLException {
    for (String destination :
        model.readers().stream().map(Model.Reader::destination).distinct().toList()) {
      compare(
          destination,
          model.stored(destination),
          database.bodiesIn(destination),
          database.number(
              "SELECT COALESCE(SUM(messages), 0) FROM amq_backlog WHERE destination = ?",
              destination));
    }
    for (Model.Reader reader : model.readers()) {
      if (reader.source() instanceof Subscriber subscriber) {
        String client = subscriber.clientId();
        compare(
            client,
            reader.owedTexts(),
            database.column("SELECT body FROM amq_subscriber_messages WHERE client_id = ?", client),
            database.number(
                "SELECT messages_behind FROM amq_subscribers WHERE client_id = ?", client));
      }
    }
  }

  private void compare(String whose, List<String> expected, List<String> bodies, long counted) {
    assertThat(bodies.stream().filter(body -> !body.equals(ignoredBody)))
        .as("the rows of %s", whose)
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(counted).as("the count of %s", whose).isEqualTo(bodies.size());
  }
}
