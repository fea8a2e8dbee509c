package io.amqmysql.differential.run;

import io.amqmysql.differential.story.Names;
import io.amqmysql.differential.story.Step;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The consumers that are open, at most one for each reader, and the durable subscriptions. */
final class Readers {
  private final Stage stage;
  private final Map<String, Reading> open = new TreeMap<>();
  private final Map<String, Step> subscriptions = new TreeMap<>();

  Readers(Stage stage) {
    this.stage = stage;
  }

  boolean exists(String reader) {
    return !Names.isSubscription(reader) || subscriptions.containsKey(reader);
  }

  /** The steps that made them. */
  List<Step> subscriptions() {
    return List.copyOf(subscriptions.values());
  }

  Reading connect(String reader, Step step) throws JMSException {
    close(reader);
    return new Reading(stage, reader, step, subscriptions.get(reader));
  }

  /** Goes on with the reader's open consumer, if it has one. */
  void receive(String reader, Step step) throws Exception {
    try {

      Reading reading = open.get(reader);
      if (reading == null) {
        reading = connect(reader, step);
        open.put(reader, reading);
      }
      reading.take(step.number("count", 1));
      reading.end(step);
      if (!step.has("keep")
          || step.has("via")
          || step.has("refuse")
          || reader.equals(Names.ANY_QUEUE)) {
        close(reader);
      }
    } catch (JMSException e) {
      stage.excuse(e, null);
      abandon(reader);
    }
  }

  void drain(String reader, Step step) throws Exception {
    connect(reader, step).drain();
  }

  void close(String reader) throws JMSException {
    Reading reading = open.get(reader);
    if (reading != null) {
      reading.close();
      open.remove(reader);
    }
  }

  private void abandon(String reader) {
    Reading reading = open.remove(reader);
    if (reading != null) {
      reading.abandon();
    }
  }

  void abandonAll() {
    List.copyOf(open.keySet()).forEach(this::abandon);
    stage.links.closeShared();
  }

  /** An existing subscription is kept if it is the same, and otherwise made anew by the broker. */
  void subscribe(Step step) throws Exception {
    String name = step.text("name");
    if (step.is("to", Names.ANY_TOPIC)) {
      for (String topic : Names.TOPICS) {
        stage.site.broker().ask("create", topic);
      }
    }
    Step old = subscriptions.get(name);
    boolean same =
        old != null
            && List.of("to", "selector", "noLocal").stream()
                .allMatch(key -> old.is(key, step.text(key)));
    if (old != null && !same && old.is("to", Names.VIRTUAL_TOPIC)) {
      unsubscribe(name); // The broker would leave the old subscription in the store.
    }
    Reading reading = new Reading(stage, name, same ? step.with("retroactive", "") : step, step);
    if (!same) {
      stage.model.subscribe(name, step.text("to"), step.text("selector"), step.has("retroactive"));
    }
    subscriptions.put(name, step);
    reading.close();
  }

  void unsubscribe(String name) throws JMSException {
    var connection = stage.links.connect(false, false, name);
    try {
      connection.createSession(false, Session.AUTO_ACKNOWLEDGE).unsubscribe(name);
    } catch (InvalidDestinationException e) {
      if (!stage.isRefusing()) {
        throw e; // Otherwise this is the second try.
      }
    } finally {
      stage.links.close(connection);
    }
    forget(name);
  }

  void forget(String name) {
    subscriptions.remove(name);
    stage.model.unsubscribe(name);
  }
}
