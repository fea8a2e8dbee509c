package io.amqmysql.workarounds;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.security.SecurityContext;
import org.apache.activemq.util.BrokerSupport;
import org.jspecify.annotations.Nullable;

/**
 * The sender of one dead letter. The broker gives one answer for a letter that it need not send and
 * for one that failed. But it asks who the sender is only once it means to send.
 */
public final class DeadLetterContext extends ConnectionContext {
  /** Why the letter failed, if that was past the user's plugins. */
  public volatile @Nullable Exception failure;

  private final AtomicBoolean stopping;
  private volatile boolean attempted;

  /** The flag ends a wait for room. */
  public DeadLetterContext(Broker broker, AtomicBoolean stopping) {
    this.stopping = stopping;
    setBroker(BrokerSupport.getConnectionContext(broker).getBroker());
  }

  @Override
  public SecurityContext getSecurityContext() {
    attempted = true;
    return SecurityContext.BROKER_SECURITY_CONTEXT;
  }

  @Override
  public AtomicBoolean getStopping() {
    return stopping;
  }

  public boolean wasAttempted() {
    return attempted;
  }
}
