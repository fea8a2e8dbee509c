package io.amqmysql.workarounds;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.broker.Connection;
import org.apache.activemq.broker.ConnectionContext;

/** A copy of a context that, unlike the broker's own copies, leaves the reply to its source. */
class StandInContext extends ConnectionContext {
  final ConnectionContext source;

  StandInContext(ConnectionContext source) {
    super(source.getMessageEvaluationContext());
    this.source = source;
    setBroker(source.getBroker());
    setConnector(source.getConnector());
    setTransaction(source.getTransaction());
    setConnectionId(source.getConnectionId());
    setConnectionState(source.getConnectionState());
    setClientId(source.getClientId());
    setSecurityContext(source.getSecurityContext());
    setUserName(source.getUserName());
    setMessageAuthorizationPolicy(source.getMessageAuthorizationPolicy());
    setTransactions(source.getTransactions());
    setWireFormatInfo(source.getWireFormatInfo());
    setProducerFlowControl(source.isProducerFlowControl());
    setNetworkConnection(source.isNetworkConnection());
    setFaultTolerant(source.isFaultTolerant());
    setReconnect(source.isReconnect());
    setClientMaster(source.isClientMaster());
    setInRecoveryMode(source.isInRecoveryMode());
  }

  @Override
  public ConnectionContext copy() {
    return new StandInContext(this);
  }

  @Override
  public AtomicBoolean getStopping() {
    return source.getStopping();
  }

  @Override
  public Connection getConnection() {
    return source.getConnection();
  }

  @Override
  public void setDontSendReponse(boolean putOff) {
    source.setDontSendReponse(putOff);
  }
}
