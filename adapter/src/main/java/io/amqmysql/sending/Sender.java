package io.amqmysql.sending;

import static java.util.Objects.requireNonNull;

import io.amqmysql.codec.Names;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.HaltedException;
import io.amqmysql.order.Transactions;
import io.amqmysql.store.OwnContext;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.RegionBroker;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.security.SecurityContext;
import org.apache.activemq.state.ProducerState;
import org.apache.activemq.util.IdGenerator;

/**
 * Sends letters in one broker transaction that also stores their consequences. So a crash neither
 * loses nor doubles one, however many destinations it goes to. It is past the broker's plugins, and
 * so its logins. For one thread.
 */
public final class Sender {
  private static final IdGenerator IDS = new IdGenerator();

  public final OwnContext context = new OwnContext();
  private final Broker next;
  private final Transactions transactions;
  private final ConnectionId connectionId = new ConnectionId(IDS.generateId());
  private final ProducerId producerId =
      new ProducerId(new SessionId(new ConnectionId(IDS.generateId()), 1), 1);
  private long lastTransaction;
  private long lastMessage;

  /** The next broker is the one that keeps transactions. */
  public Sender(Broker next, Transactions transactions) {
    this.next = next;
    this.transactions = transactions;
    context.setBroker(next);
    context.setSecurityContext(SecurityContext.BROKER_SECURITY_CONTEXT);
    context.setConnectionId(connectionId);
    // Flow control is applied before the send, where it holds up no other destination.
    context.setProducerFlowControl(false);
    context.setTransactions(new ConcurrentHashMap<>());
  }

  /** Makes it a new, persistent message of this sender's. */
  public Message address(Message message, DestinationName destination) {
    message.setDestination(Names.toDestination(destination));
    message.setProducerId(producerId);
    message.setMessageId(new MessageId(producerId, ++lastMessage));
    message.setPersistent(true);
    return message;
  }

  /**
   * Returns how many of the first it has dealt with. It ends early at a full destination, whose
   * memory its own sends may hold.
   *
   * @throws FullException if that is the first letter's
   */
  public int send(List<? extends Letter> letters) throws Exception {
    var id = new LocalTransactionId(connectionId, ++lastTransaction);
    next.beginTransaction(context, id);
    int done = 0;
    try {

      for (Letter letter : letters) {
        Message message = letter.message();
        if (message != null && !hasRoom(message.getDestination(), done == 0)) {
          break;
        }
        boolean sent = message != null && !isForVanishedTemporary(message) && letter.claim();
        if (sent) {
          requireNonNull(message).setTransactionId(id);
          context.subscriber = letter.subscriber();
          next.send(exchange(message.getDestination(), letter.isDirect()), message);
        }
        letter.consequences(sent).forEach(step -> transactions.enlist(id, step));
        done++;
      }
    } catch (Exception e) {
      next.rollbackTransaction(context, id);
      throw e instanceof FlowControl.WouldWait wait ? wait.getCause() : e;
    }
    next.commitTransaction(context, id, true);
    return done;
  }

  private boolean hasRoom(ActiveMQDestination address, boolean required) throws FullException {
    ActiveMQDestination full = FlowControl.firstFull(next, address).orElse(null);
    if (full != null && required) {
      // Sends the advisory, if that is configured.
      next.getDestinations(full).forEach(known -> known.isFull(context, known.getMemoryUsage()));
      throw new FullException(
          full.getQualifiedName(), () -> FlowControl.firstFull(next, address).isEmpty());
    }
    return full == null;
  }

  private boolean isForVanishedTemporary(Message message) {
    ActiveMQDestination destination = message.getDestination();
    return destination.isTemporary()
        && next.getDestinations(destination).isEmpty()
        && !next.getBrokerService().isAllowTempAutoCreationOnSend();
  }

  private ProducerBrokerExchange exchange(ActiveMQDestination address, boolean direct)
      throws Exception {
    ProducerBrokerExchange exchange = FlowControl.impatient(next, address);
    exchange.setConnectionContext(context);
    exchange.setMutable(!direct);
    exchange.setProducerState(new ProducerState(new ProducerInfo()));
    if (direct) {
      Destination destination = FlowControl.unwrapped(next.addDestination(context, address, false));
      exchange.setRegion(
          ((RegionBroker) next.getBrokerService().getRegionBroker()).getRegion(address));
      exchange.setRegionDestination(destination);
    }
    return exchange;
  }

  /** Ends a send that waits for room in a full store. */
  public void abort() {
    context.getStopping().set(true);
  }

  /** A broker that is stopping fails sends that are sound. */
  public void requireRunning() throws HaltedException {
    if (context.getStopping().get() || next.getBrokerService().isStopping()) {
      throw HaltedException.stopped(null);
    }
  }
}
