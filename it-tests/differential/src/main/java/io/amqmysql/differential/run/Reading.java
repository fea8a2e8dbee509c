package io.amqmysql.differential.run;

import io.amqmysql.differential.model.Copy;
import io.amqmysql.differential.model.Letter;
import io.amqmysql.differential.model.Outcome;
import io.amqmysql.differential.run.Senders.Sender;
import io.amqmysql.differential.story.Names;
import io.amqmysql.differential.story.Step;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.XAConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/** One consumer with the messages that it has not acked. */
final class Reading {
  private static final int ROUNDS_BEFORE_GIVING_UP = 8;
  private static final Map<String, Integer> MODES =
      Map.of(
          "client", Session.CLIENT_ACKNOWLEDGE,
          "individual", ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE,
          "dups", Session.DUPS_OK_ACKNOWLEDGE,
          "transacted", Session.SESSION_TRANSACTED);

  private record Taken(Message message, Optional<Copy> copy) {}

  final ActiveMQConnection connection;
  final Session session;
  private final Stage stage;
  private final String reader;
  private final String mode;
  private final String selector;
  private final boolean syncAcks;
  private final boolean noLocal;
  private final ActiveMQMessageConsumer consumer;
  private final List<Taken> unacked = new ArrayList<>();
  private boolean memoryIsFull;

  /** With the step that made the subscription, if the reader is one. */
  Reading(Stage stage, String reader, Step step, @Nullable Step subscription) throws JMSException {
    this.stage = stage;
    this.reader = reader;
    // A ranged ack is ambiguous where two of a wildcard's queues have the same message.
    mode = step.verb().equals("xa") ? "xa" : reader.equals(Names.ANY_QUEUE) ? "" : step.text("ack");
    selector = subscription == null ? step.text("selector") : "";
    syncAcks = step.has("syncAcks");
    noLocal = subscription != null && subscription.has("noLocal");
    String clientId = subscription == null ? "" : reader;
    boolean failover = step.has("via") && mode.equals("transacted");
    boolean plain = !failover && !mode.equals("xa") && !syncAcks && !stage.isRefusing();
    connection =
        plain
            ? stage.links.share(clientId)
            : stage.links.connect(failover, mode.equals("xa"), clientId);
    connection.setSendAcksAsync(!syncAcks);
    connection.setOptimizeAcknowledge(mode.equals("optimized"));
    connection.getPrefetchPolicy().setAll(Math.max(1, step.number("prefetch", 100)));
    try {
      int ack = MODES.getOrDefault(mode, Session.AUTO_ACKNOWLEDGE);
      session =
          mode.equals("xa")
              ? ((XAConnection) connection).createXASession()
              : connection.createSession(ack == Session.SESSION_TRANSACTED, ack);
      consumer = (ActiveMQMessageConsumer) createConsumer(step, subscription);
    } catch (JMSException e) {
      stage.links.close(connection);
      throw e;
    }
  }

  private Object createConsumer(Step step, @Nullable Step subscription) throws JMSException {
    if (subscription == null) {
      return session.createConsumer(Names.destination(reader), jmsSelector(selector));
    }
    String options = step.has("retroactive") ? "?consumer.retroactive=true" : "";
    return session.createDurableSubscriber(
        (Topic) Names.destination(subscription.text("to") + options),
        reader,
        jmsSelector(subscription.text("selector")),
        subscription.has("noLocal"));
  }

  private static @Nullable String jmsSelector(String colour) {
    return colour.isEmpty() ? null : "colour = '" + colour + "'";
  }

  /** Takes fewer if the broker has no more for it, which a page of other colours can cause. */
  void take(int count) throws IOException, JMSException {
    for (int i = 0; i < count; i++) {
      boolean expected = stage.referee.expects(reader, selector);
      if (!keep(consumer.receiveNoWait()) && !(expected && keep(dispatched()))) {
        return;
      }
    }
  }

  /** Takes and acks until the broker has no more, and closes. */
  void drain() throws Exception {
    int idleRounds = 0;
    for (int taken = 0; taken < 10_000; taken++) {
      if (keep(consumer.receiveNoWait())) {
        continue;
      }
      ack(Step.of("ack"));
      if (keep(dispatched())) {
        idleRounds = 0;
      } else if (stage.referee.expects(reader, "") && idleRounds < ROUNDS_BEFORE_GIVING_UP) {
        Thread.sleep(5L * idleRounds++);
      } else {
        close();
        if (!memoryIsFull && !stage.model.holdsAny(reader)) {
          stage.referee.foundEmpty(reader);
        }
        return;
      }
    }
    throw new IllegalStateException(reader + " never runs dry");
  }

  /** The next message once the broker has seen all acks and dispatched all that it can. */
  private @Nullable Message dispatched() throws IOException, JMSException {
    Links.roundTrip(connection);
    Message message = consumer.receiveNoWait();
    if (message != null) {
      return message;
    }
    memoryIsFull = Boolean.parseBoolean(stage.site.broker().ask("dispatch", reader));
    Links.roundTrip(connection);
    return consumer.receiveNoWait();
  }

  private boolean keep(@Nullable Message message) throws JMSException {
    if (message != null) {
      String from =
          reader.equals(Names.ANY_QUEUE)
              ? ((ActiveMQMessage) message).getDestination().getPhysicalName()
              : reader;
      unacked.add(new Taken(message, stage.delivered(from, message, selector)));
    }
    return message != null;
  }

  private static List<Copy> copiesOf(List<Taken> taken) {
    return taken.stream().flatMap(one -> one.copy().stream()).toList();
  }

  /** Does what the step says with the messages taken, as far as the ack mode allows. */
  void end(Step step) throws Exception {
    if (unacked.isEmpty()) {
      return;
    }
    String end = acksByItself() ? "" : step.text("end");
    if (end.equals("poison") && mode.equals("transacted")) {
      consumer.getRedeliveryPolicy().setMaximumRedeliveries(0);
      try {
        session.rollback();
        Links.roundTrip(connection);
      } catch (JMSException e) {
        stage.model.deadLetter(release());
        throw e;
      }
      consumer.getRedeliveryPolicy().setMaximumRedeliveries(-1);
      stage.model.deadLetter(release());
    } else if (end.equals("rollback")) {
      if (mode.equals("transacted")) {
        session.rollback();
      } else {
        session.recover();
      }
      stage.model.handBack(release());
    } else if (!end.equals("leave")) {
      ack(step);
    }
  }

  private boolean acksByItself() {
    return List.of("", "dups", "optimized").contains(mode);
  }

  private void ack(Step step) throws Exception {
    if (unacked.isEmpty() || mode.equals("dups") || mode.equals("optimized")) {
      return;
    } else if (mode.equals("transacted")) {
      commit(step);
      return;
    }
    var acked = new ArrayList<Taken>();
    int stride = mode.equals("individual") && step.is("end", "some") ? 2 : 1;
    for (int i = unacked.size() - 1; i >= 0; i -= stride) {
      acked.add(unacked.get(i));
    }
    for (Taken taken : mode.equals("client") ? acked.subList(0, 1) : acked) {
      taken.message().acknowledge();
    }
    Links.roundTrip(connection);
    unacked.removeAll(acked);
    stage.model.ack(copiesOf(acked), syncAcks ? Outcome.CONFIRMED : Outcome.UNCONFIRMED);
  }

  /** May send the messages on in the same transaction. */
  private void commit(Step step) throws Exception {
    var sends = new ArrayList<Copy>();
    Outcome outcome = Outcome.CONFIRMED;
    boolean loses = step.has("lose") && Links.isFailover(connection);
    try {
      if (step.has("forward")) {
        forward(step.text("forward"), sends);
      }
      if (loses) {
        stage.lose(step, "commit", 0);
      }
      session.commit();
    } catch (JMSException e) {
      outcome =
          loses && e instanceof TransactionRolledBackException
              ? Senders.outcomeOfLostCommit(step)
              : stage.excuse(e, connection);
    }
    stage.model.ack(release(), outcome);
    stage.model.commit(sends, outcome);
  }

  private void forward(String to, List<Copy> sends) throws JMSException {
    Sender sender = Sender.on(connection, session);
    for (Taken taken : unacked) {
      if (taken.copy().isPresent()) {
        Letter old = taken.copy().get().letter();
        String label = old.label() + "f" + stage.step;
        Letter letter = old.again(label, label + "#" + sends.size(), "", "sent on");
        ((ActiveMQMessage) taken.message()).setReadOnlyProperties(false);
        taken.message().setStringProperty("label", label);
        sends.addAll(route(letter, to));
        sender.send(to, taken.message(), letter, 0);
      }
    }
  }

  /** The copies of a send on this connection. */
  List<Copy> route(Letter letter, String to) {
    List<Copy> copies = stage.model.route(letter, to);
    if (noLocal) {
      stage.model.mayMiss(copies, reader);
    }
    return copies;
  }

  /** The unacked messages, which are then the caller's to settle. */
  List<Copy> release() {
    List<Copy> copies = copiesOf(unacked);
    unacked.clear();
    return copies;
  }

  void close() throws JMSException {
    if (mode.equals("transacted")) {
      session.rollback();
    }
    consumer.close();
    session.close();
    Links.roundTrip(connection);
    if (!stage.links.isShared(connection)) {
      stage.links.close(connection);
    }
    end(acksByItself() ? Outcome.UNCONFIRMED : Outcome.ABSENT);
  }

  /** After its broker has gone, when what it acked by itself may not have arrived. */
  void abandon() {
    stage.links.close(connection);
    end(acksByItself() || stage.isRefusing() ? Outcome.UNKNOWN : Outcome.ABSENT);
  }

  private void end(Outcome acks) {
    stage.model.ack(release(), acks);
    stage.model.consumerLeft(reader, !selector.isEmpty());
  }
}
