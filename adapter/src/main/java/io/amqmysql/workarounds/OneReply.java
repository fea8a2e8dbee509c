package io.amqmysql.workarounds;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.broker.Connection;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.SuppressReplyException;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.Response;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a client's context during one send to several destinations. Each that puts its copy
 * off for want of room later confirms the whole send by itself. This collects those replies, and
 * passes on the first failure or else the last.
 */
public class OneReply extends ConnectionContext {
  private final ProducerBrokerExchange exchange;
  private final ConnectionContext client;

  /** A queue keeps only one copy of a message waiting, and so replies once. */
  private final Set<Object> putOff = new HashSet<>();

  private int replies;
  private @Nullable Exception failure;

  /** From the end of the broker's call until the reply, if that is left to this. */
  private boolean owed;

  protected OneReply(ProducerBrokerExchange exchange) {
    super(exchange.getConnectionContext().getMessageEvaluationContext());
    this.exchange = exchange;
    this.client = exchange.getConnectionContext();
    setBroker(client.getBroker());
    setConnector(client.getConnector());
    setConnection(client.getConnection());
    setConnectionId(client.getConnectionId());
    setConnectionState(client.getConnectionState());
    setClientId(client.getClientId());
    setSecurityContext(client.getSecurityContext());
    setUserName(client.getUserName());
    setMessageAuthorizationPolicy(client.getMessageAuthorizationPolicy());
    setTransactions(client.getTransactions());
    setWireFormatInfo(client.getWireFormatInfo());
    setProducerFlowControl(client.isProducerFlowControl());
    setNetworkConnection(client.isNetworkConnection());
    setFaultTolerant(client.isFaultTolerant());
    setReconnect(client.isReconnect());
    setClientMaster(client.isClientMaster());
    setInRecoveryMode(client.isInRecoveryMode());
  }

  @Override
  public AtomicBoolean getStopping() {
    return client.getStopping();
  }

  @Override
  public synchronized void setDontSendReponse(boolean copyIsPutOff) {
    if (copyIsPutOff) {
      putOff.add(exchange.getRegionDestination() instanceof Queue queue ? queue : new Object());
    }
  }

  @Override
  public Connection getConnection() {
    return (Connection)
        Proxy.newProxyInstance(
            Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, this::intercept);
  }

  private @Nullable Object intercept(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (arguments != null && arguments[0] instanceof Response reply) {
      if (isLastWord(reply)) {
        client.getConnection().dispatchAsync(reply);
      }
      return null;
    }
    try {
      return method.invoke(client.getConnection(), arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private synchronized boolean isLastWord(Response reply) {
    replies++;
    if (failure == null && reply instanceof ExceptionResponse refusal) {
      failure = (Exception) refusal.getException();
    }
    if (!owed || (failure == null && replies < putOff.size())) {
      return false;
    }
    owed = false;
    return !(failure instanceof SuppressReplyException);
  }

  /** Once the broker's call has returned: takes over the reply, if a copy is still waiting. */
  protected final synchronized void returned() throws Exception {
    if (failure != null) {
      throw failure;
    }
    owed = replies < putOff.size();
    if (owed) {
      client.setDontSendReponse(true);
    }
  }
}
