package io.amqmysql.store;

import io.amqmysql.codec.Names;
import io.amqmysql.model.Ending;
import io.amqmysql.model.RejectedException;
import io.amqmysql.order.Bulk;
import io.amqmysql.order.Work;
import io.amqmysql.workarounds.DeadLetterContext;
import io.amqmysql.workarounds.InFlight;
import io.amqmysql.workarounds.NoLocals;
import io.amqmysql.workarounds.QueueBeans;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ConsumerBrokerExchange;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.TransactionBroker;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.filter.DestinationFilter;
import org.apache.activemq.state.ProducerState;
import org.apache.activemq.transaction.Synchronization;
import org.apache.activemq.util.SubscriptionKey;
import org.jspecify.annotations.Nullable;

/** What the store must see of the broker's work, and is not told through its own interfaces. */
public final class StoreFilter extends BrokerFilter {
  private final Supplier<Stores> store;
  private final TransactionBroker keeper;
  private final DeadLetters deadLetters;

  /** The broker can be assembled before the store has started. */
  public StoreFilter(Broker next, Supplier<Stores> store) {
    super(next);
    this.store = store;
    this.deadLetters = new DeadLetters(next, () -> store.get().sequencer);
    this.keeper = (TransactionBroker) next.getAdaptor(TransactionBroker.class);
  }

  /** Before any queue has its bean. */
  @Override
  public void start() throws Exception {
    QueueBeans.surround(getBrokerService(), call -> Bulk.during(() -> store.get().sequencer, call));
    super.start();
  }

  @Override
  public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
    if (message.getMessageId() != null) {
      // What another store or destination noted in the id says nothing of this send.
      message.getMessageId().setEntryLocator(DestinationStore.NOT_OFFERED);
    }
    message.setRecievedByDFBridge(false);
    ConnectionContext context = exchange.getConnectionContext();
    if (!isFromClient(exchange)) {
      try {
        super.send(exchange, message);
      } catch (Exception e) {
        if (context instanceof DeadLetterContext letter) {
          letter.failure = e;
        }
        throw e;
      }
      return;
    }
    Resends resends = store.get().resends;
    TransactionId transaction = message.getTransactionId();
    boolean xa = transaction != null && transaction.isXATransaction();
    if (xa && context.isReconnect() && !context.isNetworkConnection()) {
      // Branches are replayed in any order, and the broker would drop a send behind a later one.
      exchange.setLastStoredSequenceId(-1);
    }
    if (message.isPersistent() && resends.isWhole(context, message)) {
      if (xa) {
        // An empty branch would end at its prepare, and its commit would then be an error.
        keeper
            .getTransaction(context, transaction, false)
            .addSynchronization(new Synchronization());
      }
      return;
    }
    boolean whole = false;
    try {
      if (Fanout.suits(next, message)) {
        Fanout.during(exchange, () -> super.send(exchange, message));
      } else {
        super.send(exchange, message);
      }
      // Flow control that puts a send off also puts off its reply.
      whole = transaction == null && !context.isDontSendReponse();
    } catch (Exception e) {
      if (transaction == null && message.isPersistent() && !message.isResponseRequired()) {
        keepIfRefused(message, e);
      }
      throw e;
    } finally {
      resends.ended(context, message, whole);
    }
  }

  /** The refusal can be that of its destination, or of a transaction that the broker began. */
  private void keepIfRefused(Message message, Exception failure) throws IOException {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RejectedException refusal) {
        BrokerSend.setAside(store.get().sequencer, message, String.valueOf(refusal.getMessage()));
        return;
      }
    }
  }

  /** The broker's own sends have a producer without an id. */
  private static boolean isFromClient(ProducerBrokerExchange exchange) {
    ProducerState producer = exchange.getProducerState();
    return !BrokerSend.isBrokersOwn(exchange.getConnectionContext())
        && (producer == null || producer.getInfo().getProducerId() != null);
  }

  @Override
  public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
    if (ack.isIndividualAck()
        && ack.getLastMessageId() != null
        && (ack.getDestination() == null || ack.getDestination().isTopic())) {
      InFlight.during(ack, () -> super.acknowledge(exchange, ack));
    } else if (ack.getMessageCount() > 1
        && !ack.isInTransaction()
        && (ack.isResponseRequired() || ack.isPoisonAck())) {
      Bulk.during(
          () -> store.get().sequencer,
          () -> {
            super.acknowledge(exchange, ack);
            return ack;
          });
    } else {
      super.acknowledge(exchange, ack);
    }
  }

  @Override
  public boolean sendToDeadLetterQueue(
      @Nullable ConnectionContext context,
      @Nullable MessageReference original,
      org.apache.activemq.broker.region.Subscription subscription,
      @Nullable Throwable cause) {
    return original != null && deadLetters.send(context, original, subscription, cause);
  }

  /** It counts as expired, though it become a dead letter too. */
  @Override
  public void messageExpired(
      ConnectionContext context,
      MessageReference message,
      org.apache.activemq.broker.region.Subscription subscription) {
    super.messageExpired(context, message, subscription);
    Endings.note(message, Ending.Outcome.EXPIRED);
  }

  /** The broker's count leaves out what prepared transactions hold, and sends under way. */
  @Override
  public void removeDestination(
      ConnectionContext context, ActiveMQDestination destination, long timeout) throws Exception {
    Destination known =
        destination.isTemporary() ? null : next.getDestinationMap(destination).get(destination);
    DestinationStore kept = known == null ? null : store.get().find(Names.of(destination));
    Work<Exception> removal = () -> super.removeDestination(context, destination, timeout);
    if (known == null || kept == null) {
      removal.run();
    } else if (!known.canGC()) {
      kept.lateRefusal.after(removal);
    } else {
      kept.stored.gate.closedToCollect(
          () -> {
            if (!store.get().destinations.owesAnything(kept.stored)) {
              kept.lateRefusal.after(removal);
            }
          });
    }
  }

  @Override
  public org.apache.activemq.broker.region.Subscription addConsumer(
      ConnectionContext context, ConsumerInfo info) throws Exception {
    if (info.isDurable() && context.getClientId() != null) {
      // The broker keeps a subscription that the store has turned down, and accepts it next time.
      Subscriptions.requireStorable(
          context.getClientId(), info.getSubscriptionName(), info.getSelector());
      var key = new SubscriptionKey(context.getClientId(), info.getSubscriptionName());
      NoLocals.learn(getBrokerService(), store.get()::learnNoLocal, key, info.isNoLocal());
    }
    if (info.isNetworkSubscription() && info.getDestination().isQueue()) {
      var demand = DestinationFilter.parseFilter(info.getDestination());
      store.get().resends.demands.put(info.getConsumerId(), demand);
    }
    return super.addConsumer(context, info);
  }

  @Override
  public void removeConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    super.removeConsumer(context, info);
    store.get().resends.demands.remove(info.getConsumerId());
  }
}
