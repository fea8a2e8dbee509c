package io.amqmysql.support;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Map;

/** Something to send to. Each call uses a new connection, so it works across restarts. */
public interface Target {
  /** Builds a message. */
  @FunctionalInterface
  interface Maker {
    Message make(Session session) throws JMSException;
  }

  Broker broker();

  Destination destination();

  default Sender sender() throws JMSException {
    return new Sender(broker(), destination(), Session.AUTO_ACKNOWLEDGE);
  }

  default Sender transactedSender() throws JMSException {
    return new Sender(broker(), destination(), Session.SESSION_TRANSACTED);
  }

  /** Sends persistent text messages, and returns when each is confirmed. */
  default void send(String... texts) throws JMSException {
    try (var sender = sender()) {
      sender.send(texts);
    }
  }

  default void send(String text, Map<String, ?> properties) throws JMSException {
    try (var sender = sender()) {
      sender.send(text, properties);
    }
  }

  default void send(Maker maker) throws JMSException {
    try (var sender = sender()) {
      sender.producer().send(maker.make(sender.session()));
    }
  }

  /** Sends a persistent text message. A time to live of 0 means for ever. */
  default void send(String text, int priority, long timeToLiveMillis) throws JMSException {
    try (var sender = sender()) {
      sender.producer().setPriority(priority);
      sender.producer().setTimeToLive(timeToLiveMillis);
      sender.send(text);
    }
  }

  default void sendNonPersistent(String... texts) throws JMSException {
    try (var sender = sender()) {
      sender.producer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      sender.send(texts);
    }
  }
}
