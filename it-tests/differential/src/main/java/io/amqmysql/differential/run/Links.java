package io.amqmysql.differential.run;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.transport.failover.FailoverTransport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections to one port. */
final class Links {
  private static final Logger LOG = LoggerFactory.getLogger(Links.class);

  private final int port;
  private final List<ActiveMQConnection> open = new CopyOnWriteArrayList<>();
  private final Map<String, ActiveMQConnection> shared = new HashMap<>();

  Links(int port) {
    this.port = port;
  }

  /** A plain connection that consumers use in turn, which saves much of a story's time. */
  ActiveMQConnection share(String clientId) throws JMSException {
    ActiveMQConnection connection = shared.get(clientId);
    if (connection == null) {
      connection = connect(false, false, clientId);
      shared.put(clientId, connection);
    }
    return connection;
  }

  boolean isShared(ActiveMQConnection connection) {
    return shared.containsValue(connection);
  }

  void closeShared() {
    List.copyOf(shared.values()).forEach(this::close);
  }

  /** The client id may be empty. */
  ActiveMQConnection connect(boolean failover, boolean xa, String clientId) throws JMSException {
    if (!clientId.isEmpty() && shared.containsKey(clientId)) {
      close(shared.get(clientId));
    }
    String url =
        "tcp://127.0.0.1:"
            + port
            + "?wireFormat.maxInactivityDuration=0&wireFormat.cacheEnabled=false"
            + "&wireFormat.tightEncodingEnabled=false";
    if (failover) {
      url = "failover:(" + url + ")?initialReconnectDelay=15&useExponentialBackOff=false";
    }
    var factory = xa ? new ActiveMQXAConnectionFactory(url) : new ActiveMQConnectionFactory(url);
    factory.setWatchTopicAdvisories(false);
    factory.setCheckForDuplicates(false);
    // With these two, a message that was dispatched before a reply can be received after it.
    factory.setDispatchAsync(false);
    factory.setAlwaysSessionAsync(false);
    factory.getRedeliveryPolicy().setMaximumRedeliveries(-1);
    factory.getRedeliveryPolicy().setInitialRedeliveryDelay(0);
    factory.getRedeliveryPolicy().setRedeliveryDelay(0);
    factory.setClientID(clientId.isEmpty() ? null : clientId);
    var connection = (ActiveMQConnection) factory.createConnection();
    open.add(connection);
    connection.start();
    return connection;
  }

  /** Returns once the broker has handled all that was sent before. */
  static void roundTrip(ActiveMQConnection connection) throws JMSException {
    connection.syncSendPacket(new FlushCommand());
  }

  static boolean answers(ActiveMQConnection connection) {
    try {
      roundTrip(connection);
      return true;
    } catch (JMSException broken) {
      return false;
    }
  }

  static boolean isFailover(ActiveMQConnection connection) {
    return connection.getTransport().isFaultTolerant();
  }

  void cutFailoverClients() throws InterruptedException {
    for (ActiveMQConnection connection : open) {
      if (isFailover(connection)) {
        connection
            .getTransport()
            .narrow(FailoverTransport.class)
            .handleTransportFailure(new IOException("Cut by the story"));
      }
    }
  }

  /** Waits until they have reconnected, and replayed their transactions. */
  void awaitFailoverClients() throws JMSException {
    for (ActiveMQConnection connection : open) {
      if (isFailover(connection)) {
        roundTrip(connection);
      }
    }
  }

  void close(ActiveMQConnection connection) {
    open.remove(connection);
    shared.values().remove(connection);
    try {
      connection.close();
    } catch (JMSException e) {
      LOG.debug("A broken connection did not close cleanly", e);
    }
  }

  void closeAll() {
    open.forEach(this::close);
  }

  /** Ends calls that hang. */
  void abort() {
    for (ActiveMQConnection connection : open) {
      try {
        connection.getTransport().stop();
      } catch (Exception e) {
        LOG.debug("A connection did not stop cleanly", e);
      }
    }
  }
}
