package io.amqmysql.support;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import java.util.Map;

/** An open producer. Its messages are persistent, unless it is told otherwise. */
public final class Sender extends Link {
  private final MessageProducer producer;

  Sender(Broker broker, Destination destination, int ackMode) throws JMSException {
    super(broker.connect(), ackMode);
    producer = session().createProducer(destination);
  }

  public MessageProducer producer() {
    return producer;
  }

  public void send(String... texts) throws JMSException {
    for (String text : texts) {
      producer.send(session().createTextMessage(text));
    }
  }

  /** Sends a text message with these properties. */
  public void send(String text, Map<String, ?> properties) throws JMSException {
    var message = session().createTextMessage(text);
    for (var property : properties.entrySet()) {
      message.setObjectProperty(property.getKey(), property.getValue());
    }
    producer.send(message);
  }
}
