package io.amqmysql.support;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/** An open consumer. */
public final class Receiver extends Link {
  /** Creates the consumer on a new session. */
  interface Opener {
    MessageConsumer open(Session session) throws JMSException;
  }

  private final MessageConsumer consumer;

  Receiver(Connection connection, int ackMode, Opener opener) throws JMSException {
    super(connection, ackMode);
    try {
      consumer = opener.open(session());
    } catch (JMSException e) {
      disconnect(connection);
      throw e;
    }
  }

  public MessageConsumer consumer() {
    return consumer;
  }

  public Message next() throws JMSException {
    return take(1).get(0);
  }

  /** Waits for that many messages, and fails if they do not come. */
  public List<Message> take(int count) throws JMSException {
    var messages = new ArrayList<Message>();
    while (messages.size() < count) {
      Message message = consumer.receive(Wait.PATIENCE.toMillis());
      if (message == null) {
        throw new AssertionError("Only " + messages.size() + " of " + count + " messages came");
      }
      messages.add(message);
    }
    return messages;
  }

  public List<String> receive(int count) throws JMSException {
    return Texts.of(take(count));
  }
}
