package io.amqmysql.support;

import jakarta.jms.JMSException;
import org.apache.activemq.command.ActiveMQTopic;
import org.jspecify.annotations.Nullable;

/** A topic. */
public record TestTopic(Broker broker, String name) implements Target {
  @Override
  public ActiveMQTopic destination() {
    return new ActiveMQTopic(name);
  }

  /** Registers a durable subscription, named like its client, and leaves it offline. */
  public Subscriber subscribe(String clientId) throws JMSException {
    return subscribe(clientId, null);
  }

  public Subscriber subscribe(String clientId, @Nullable String selector) throws JMSException {
    var subscriber = new Subscriber(this, clientId, clientId, selector, false);
    subscriber.register();
    return subscriber;
  }
}
