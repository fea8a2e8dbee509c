package io.amqmysql.support;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.util.function.Consumer;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.jspecify.annotations.Nullable;

/** A broker as its clients see it. Any URL will do: {@code Broker pair = () -> "failover:(…)"}. */
@FunctionalInterface
public interface Broker {
  String url();

  /** Its acks are synchronous, so that an ack that returned is a confirmed one. */
  default ActiveMQConnectionFactory connectionFactory() {
    var factory = new ActiveMQConnectionFactory(url());
    factory.setSendAcksAsync(false);
    factory.setWatchTopicAdvisories(false);
    return factory;
  }

  /** A started connection, which the caller closes. */
  default Connection connect() throws JMSException {
    return connect(null);
  }

  default Connection connect(@Nullable String clientId) throws JMSException {
    var factory = connectionFactory();
    factory.setClientID(clientId);
    var connection = factory.createConnection();
    try {
      connection.start();
      return connection;
    } catch (JMSException e) {
      Link.disconnect(connection);
      throw e;
    }
  }

  default TestQueue queue(String name) {
    return new TestQueue(this, name, null);
  }

  default TestTopic topic(String name) {
    return new TestTopic(this, name);
  }

  /** The same broker, for clients with other settings. */
  default Broker withClients(Consumer<ActiveMQConnectionFactory> settings) {
    Broker original = this;
    return new Broker() {
      @Override
      public String url() {
        return original.url();
      }

      @Override
      public ActiveMQConnectionFactory connectionFactory() {
        var factory = original.connectionFactory();
        settings.accept(factory);
        return factory;
      }
    };
  }
}
