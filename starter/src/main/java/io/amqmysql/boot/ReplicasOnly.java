package io.amqmysql.boot;

import java.io.IOException;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.SuppressReplyException;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.security.SecurityContext;

/** Admits only replicas, except on connectors that the application has added. */
final class ReplicasOnly extends BrokerFilter {
  static final String CONNECTOR = "replicas";

  private final ReplicaTable table;

  ReplicasOnly(Broker next, ReplicaTable table) {
    super(next);
    this.table = table;
  }

  /** Hangs up where it might refuse, since failover: would take a refusal as final. */
  @Override
  public void addConnection(ConnectionContext context, ConnectionInfo info) throws Exception {
    try {
      if (isGuarded(context)) {
        if (!table.admits(String.valueOf(info.getPassword()))) {
          throw new IOException("Only the application's replicas may connect here.");
        }
        // The application's own plugins cannot know a replica's password.
        context.setSecurityContext(SecurityContext.BROKER_SECURITY_CONTEXT);
      }
    } catch (IOException e) {
      throw new SuppressReplyException(e.getMessage(), e);
    }
    super.addConnection(context, info);
  }

  /** So is vm://, by which a stranger's duplex bridge would come in. */
  private boolean isGuarded(ConnectionContext context) {
    return context.getConnector() instanceof TransportConnector connector
        && (CONNECTOR.equals(connector.getName())
            || !getBrokerService().getTransportConnectors().contains(connector));
  }
}
