package io.amqmysql.workarounds;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.activemq.broker.Connection;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.SuppressReplyException;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.DestinationFilter;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.Response;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a client's context during one send to several destinations. Each that puts its copy
 * off for want of room later confirms the whole send by itself. This collects those replies, and
 * passes on the first failure or else the last.
 */
public class OneReply extends StandInContext {
  private static final ActiveMQQueue ANY_QUEUE = new ActiveMQQueue("any");

  /** Those that have yet to reply. A queue keeps one copy of a message waiting, and a topic all. */
  private final Set<Queue> queues = new HashSet<>();

  private int topics;
  private @Nullable Exception failure;

  /** From the end of the broker's call until the reply, if that is left to this. */
  private boolean owed;

  protected OneReply(ConnectionContext client) {
    super(client);
  }

  @Override
  public void setDontSendReponse(boolean putOff) {
    if (putOff) {
      Optional<Queue> queue = callerAmong(getBroker().getDestinationMap(ANY_QUEUE).values());
      synchronized (this) {
        queue.ifPresentOrElse(queues::add, () -> topics++);
      }
    }
  }

  /** A queue holds the lock of its waiting sends when it adds one, and when it replies to one. */
  private static Optional<Queue> callerAmong(Collection<? extends Destination> candidates) {
    return candidates.stream()
        .map(
            known ->
                known instanceof DestinationFilter filter ? filter.getAdaptor(Queue.class) : known)
        .filter(known -> known instanceof Queue && Thread.holdsLock(Reach.PUT_OFF.in(known)))
        .map(Queue.class::cast)
        .findFirst();
  }

  @Override
  public Connection getConnection() {
    return (Connection)
        Proxy.newProxyInstance(
            Connection.class.getClassLoader(), new Class<?>[] {Connection.class}, this::intercept);
  }

  private @Nullable Object intercept(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (arguments != null && arguments[0] instanceof Response reply && !isLastWord(reply)) {
      return null;
    }
    try {
      return method.invoke(source.getConnection(), arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private synchronized boolean isLastWord(Response reply) {
    callerAmong(queues).ifPresentOrElse(queues::remove, () -> topics--);
    if (failure == null && reply instanceof ExceptionResponse refusal) {
      failure = (Exception) refusal.getException();
    }
    if (!owed || (failure == null && isAnyWaiting())) {
      return false;
    }
    owed = false;
    return !(failure instanceof SuppressReplyException);
  }

  /** A queue that was deleted never replies. */
  private boolean isAnyWaiting() {
    return topics > 0 || !queues.stream().allMatch(Queue::isDisposed);
  }

  /** Once the broker's call has returned: takes over the reply, if a copy is still waiting. */
  protected final synchronized void returned() throws Exception {
    if (failure != null) {
      throw failure;
    }
    owed = isAnyWaiting();
    if (owed) {
      source.setDontSendReponse(true);
    }
  }
}
