package io.amqmysql.support;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import org.slf4j.LoggerFactory;

/** A connection with one session. */
public abstract class Link implements AutoCloseable {
  private final Connection connection;
  private final Session session;

  Link(Connection connection, int ackMode) throws JMSException {
    this.connection = connection;
    session = connection.createSession(ackMode == Session.SESSION_TRANSACTED, ackMode);
  }

  public final Connection connection() {
    return connection;
  }

  public final Session session() {
    return session;
  }

  public final void commit() throws JMSException {
    session.commit();
  }

  public final void rollback() throws JMSException {
    session.rollback();
  }

  /** Also succeeds when the broker has died meanwhile. */
  @Override
  public final void close() {
    disconnect(connection);
  }

  static void disconnect(Connection connection) {
    try {
      connection.close();
    } catch (JMSException brokerGone) {
      LoggerFactory.getLogger(Link.class).debug("Closed a broken connection", brokerGone);
    }
  }
}
