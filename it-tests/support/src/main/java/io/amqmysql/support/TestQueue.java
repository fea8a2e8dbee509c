package io.amqmysql.support;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQQueue;
import org.jspecify.annotations.Nullable;

/** A queue, read through a selector if one is given. */
public record TestQueue(Broker broker, String name, @Nullable String selector)
    implements Target, Source {
  @Override
  public ActiveMQQueue destination() {
    return new ActiveMQQueue(name);
  }

  public TestQueue where(String selector) {
    return new TestQueue(broker, name, selector);
  }

  @Override
  public Receiver receiver(Broker broker, int ackMode) throws JMSException {
    return new Receiver(
        broker.connect(), ackMode, session -> session.createConsumer(destination(), selector));
  }

  /** The waiting text messages, which stay in the queue. */
  public List<String> browse() throws JMSException {
    try (var connection = broker.connect()) {
      var session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      var texts = new ArrayList<String>();
      var messages = session.createBrowser(destination(), selector).getEnumeration();
      while (messages.hasMoreElements()) {
        texts.add(Texts.of((Message) messages.nextElement()));
      }
      return texts;
    }
  }
}
