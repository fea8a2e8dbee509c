package io.amqmysql.differential.run;

import static java.util.Objects.requireNonNull;

import io.amqmysql.differential.model.Letter;
import io.amqmysql.differential.model.Outcome;
import io.amqmysql.differential.run.Senders.Sender;
import io.amqmysql.differential.story.Names;
import io.amqmysql.differential.story.Step;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQQueue;
import org.jspecify.annotations.Nullable;

/** The messages that come from a second broker, which runs on KahaDB. */
final class Neighbour {
  final Links links;
  private final Stage stage;
  private @Nullable Sender sender;

  Neighbour(Stage stage) {
    this.stage = stage;
    links = new Links(stage.site.plot.neighbourPort());
  }

  private Sender sender() throws IOException, JMSException {
    if (sender == null) {
      stage.site.neighbour();
      var connection = links.connect(false, false, "");
      sender = Sender.on(connection, connection.createSession(false, Session.AUTO_ACKNOWLEDGE));
    }
    return sender;
  }

  /** The messages as an application gets them from a queue there. */
  List<Message> storeAndReadBack(List<Message> messages) throws IOException, JMSException {
    var queue = new ActiveMQQueue("passing");
    var read = new ArrayList<Message>();
    try (var consumer = sender().session().createConsumer(queue)) {
      for (Message message : messages) {
        sender().producer().send(queue, message);
        read.add(requireNonNull(consumer.receive(Wait.PATIENCE.toMillis())));
      }
    }
    return read;
  }

  /**
   * Sends there, and lets a bridge bring the messages. It repeats those that it has no reply for.
   */
  void sendOverBridge(Step step) throws IOException, JMSException {
    String to = step.text("to");
    Sender there = sender();
    // The bridge's durable subscription there does not always keep the order.
    boolean ordered = !step.has("lose") && !Names.isTopic(to);
    List<Letter> letters = Messages.letters(step, stage.step, ordered ? "bridge" : "");
    stage.lose(step, "send", Math.min(step.number("at", 0), letters.size() - 1));
    bridge(stage.site.neighbour(), to, stage.site.plot.port());
    for (Letter letter : letters) {
      there.send(to, Messages.create(there.session(), step, letter), letter, 0);
    }
    stage.site.neighbour().ask("unbridge", to);
    for (Letter letter : letters) {
      if (step.has("lose")) {
        stage.model.sendTwice(letter, to);
      } else {
        stage.model.send(letter, to, Outcome.CONFIRMED);
      }
    }
  }

  /** A queue's messages go there, find no consumer, and are replayed. */
  void replay(String queue) throws IOException {
    Remote there = stage.site.neighbour();
    bridge(stage.site.broker(), queue, stage.site.plot.neighbourPort());
    stage.site.broker().ask("unbridge", queue);
    bridge(there, queue, stage.site.plot.port());
    there.ask("unbridge", queue);
    stage.model.replay(queue);
  }

  private static void bridge(Remote from, String destination, int port) throws IOException {
    from.ask(Step.of("bridge").with("from", destination).with("port", port));
  }
}
