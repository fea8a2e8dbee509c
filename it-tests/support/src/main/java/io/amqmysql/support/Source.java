package io.amqmysql.support;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.ActiveMQSession;

/** Something to receive from. Each call uses a new connection, so it works across restarts. */
public interface Source {
  Broker broker();

  /** Opens a consumer through the given broker's clients. */
  Receiver receiver(Broker broker, int ackMode) throws JMSException;

  /** Opens a consumer with one of {@link Session}'s modes, or ActiveMQ's individual acks. */
  default Receiver receiver(int ackMode) throws JMSException {
    return receiver(broker(), ackMode);
  }

  /** Waits for that many text messages, and acks them. */
  default List<String> receive(int count) throws JMSException {
    try (var receiver = receiver(Session.AUTO_ACKNOWLEDGE)) {
      return receiver.receive(count);
    }
  }

  /** Receives and acks all the text messages that there are now. */
  default List<String> drain() throws JMSException {
    return Texts.of(drainMessages());
  }

  default List<Message> drainMessages() throws JMSException {
    try (var receiver = puller(Session.AUTO_ACKNOWLEDGE)) {
      return pullAll(receiver);
    }
  }

  /** Receives all the text messages that there are now, and waits until the acks are confirmed. */
  default void receiveAllAndAckOnly(String... texts) throws JMSException {
    try (var receiver = puller(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE)) {
      var missing = new ArrayList<>(List.of(texts));
      for (Message message : pullAll(receiver)) {
        if (missing.remove(Texts.of(message))) {
          message.acknowledge();
        }
      }
      if (!missing.isEmpty()) {
        throw new AssertionError("Never received " + missing);
      }
    }
  }

  /**
   * With no prefetch it is the broker that says "no more", so a slow machine cuts nothing short.
   */
  private Receiver puller(int ackMode) throws JMSException {
    return receiver(
        broker().withClients(factory -> factory.getPrefetchPolicy().setAll(0)), ackMode);
  }

  private static List<Message> pullAll(Receiver receiver) throws JMSException {
    var messages = new ArrayList<Message>();
    for (int emptyAnswers = 0; emptyAnswers < 3; ) {
      Message message = receiver.consumer().receive(40);
      if (message == null) {
        emptyAnswers++;
      } else {
        messages.add(message);
        emptyAnswers = 0;
      }
    }
    return messages;
  }
}
