package io.amqmysql.workarounds;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Every member of ActiveMQ that the store relies on, and that is no part of a store's interfaces.
 * The class that uses one says more. An overloaded method has its number of parameters.
 */
public enum Reach {
  // To deliver the messages behind a refused send.
  TAKE_UP("broker.region.Queue", "doPendingCursorAdditions()"),
  // To hand a queue the sends of a recovered XA branch.
  PENDING_SENDS("broker.region.Queue", "pendingSends"),
  // To tell which queue has put a copy off.
  PUT_OFF("broker.region.Queue", "messagesWaitingForSpace"),
  // To page past what a subscriber has been sent.
  DISPATCHED("broker.region.PrefetchSubscription", "dispatched"),
  // To tell a discarded duplicate from a corrupt message.
  DUPLICATE_VERDICT("broker.region.BaseDestination", "duplicateFromStore()"),
  // To tell a client's resend from a bridge's.
  CLIENTS_AUDIT("broker.TransportConnection", "getProducerBrokerExchange()"),
  // To tell an idle topic's expiry scan from a browse.
  EXPIRY_TASK("broker.region.Topic", "expireMessagesWork"),
  // To find the copies that a cursor skips.
  CURSOR_AUDIT("broker.region.cursors.AbstractPendingMessageCursor", "recordUniqueId()"),
  // To keep a cursor from passing unread rows.
  CURSOR_CACHE("broker.region.cursors.AbstractPendingMessageCursor", "setUseCache()"),
  // To learn whom a cursor pages for.
  CURSORS_SUBSCRIPTION("broker.region.cursors.AbstractStoreCursor", "getSubscription()"),
  // To drop what a cursor cached without its audit.
  SUBSCRIBERS_CURSOR("broker.region.Topic", "getDurableTopicSubs()"),
  // To bring an embedded broker back, with the next three.
  NEW_CHAIN("broker.BrokerService", "createBroker()"),
  START_CHAIN("broker.BrokerService", "doStartBroker()"),
  STANDBY_FLAG("broker.BrokerService", "slave"),
  VIRTUAL_CONSUMERS("broker.BrokerService", "virtualConsumerDestinationFilter"),
  // To disconnect vm:// clients, and refuse them on a standby.
  VM_CONNECTORS("transport.vm.VMTransportFactory", "CONNECTORS"),
  VM_SERVERS("transport.vm.VMTransportFactory", "SERVERS"),
  // To keep a message from being acked without its dead letter.
  DEAD_LETTER_AUDIT(
      "broker.region.policy.AbstractDeadLetterStrategy", "lookupActiveMQMessageAudit()"),
  // To let XA branches be replayed in any order.
  PRODUCERS_AUDIT("broker.ProducerBrokerExchange", "setLastStoredSequenceId()"),
  // To have a due job's message made ready, and not sent.
  JOB_LISTENER("broker.scheduler.SchedulerBroker", "scheduledJob()"),
  // To take a dead letter out of its queue, with the next six.
  WAITING("broker.region.Queue", "dispatchPendingList"),
  WAITING_LOCK("broker.region.Queue", "pagedInPendingDispatchLock"),
  PAGED_IN("broker.region.Queue", "pagedInMessages"),
  PAGED_IN_LOCK("broker.region.Queue", "pagedInMessagesLock"),
  PAGE_IN("broker.region.Queue", "doPageIn(1)"),
  REMOVE("broker.region.Queue", "removeMessage(2)"),
  STORE_CURSOR("broker.region.cursors.StoreQueueCursor", "persistent"),
  // To keep the backlog of an imported noLocal subscription.
  OFFLINE_SUBSCRIBERS("broker.region.TopicRegion", "getDurableSubscriptions()"),
  // To read from KahaDB what its public ways give inexactly, or not at all.
  KAHA_DESTINATIONS("store.kahadb.MessageDatabase", "storedDestinations"),
  KAHA_IDS("store.kahadb.MessageDatabase$StoredDestination", "messageIdIndex"),
  KAHA_ACKS("store.kahadb.MessageDatabase$StoredDestination", "ackPositions"),
  KAHA_PREPARED("store.kahadb.MessageDatabase", "preparedTransactions"),
  KAHA_COMMAND("store.kahadb.MessageDatabase$Operation", "command"),
  KAHA_METADATA("store.kahadb.MessageDatabase", "metadata"),
  KAHA_AUDIT("store.kahadb.MessageDatabase$Metadata", "producerSequenceIdTracker"),
  KAHA_PRODUCERS("ActiveMQMessageAuditNoSync", "map"),
  KAHA_WINDOW("util.BitArrayBin", "longFirstIndex");

  private static final Map<Reach, AccessibleObject> FOUND = new ConcurrentHashMap<>();

  private final String owner;
  private final String member;

  Reach(String owner, String member) {
    this.owner = "org.apache.activemq." + owner;
    this.member = member;
  }

  /** Before a broker's store starts. */
  public static void requireOfBroker() throws IOException {
    require(EnumSet.range(TAKE_UP, OFFLINE_SUBSCRIBERS));
  }

  /** Before a KahaDB folder is opened. A broker that has none may lack KahaDB's jar. */
  public static void requireOfKahaDb() throws IOException {
    require(EnumSet.range(KAHA_DESTINATIONS, KAHA_WINDOW));
  }

  private static void require(Set<Reach> reaches) throws IOException {
    for (Reach reach : reaches) {
      try {
        FOUND.put(reach, reach.find());
      } catch (ReflectiveOperationException | RuntimeException e) {
        throw new IOException(
            "The MySQL store does not support this version of ActiveMQ: it needs %s.%s. Nothing was changed. Use a version that the store's manual lists, or a newer activemq-mysql-store."
                .formatted(reach.owner, reach.member),
            e);
      }
    }
  }

  private AccessibleObject find() throws ReflectiveOperationException {
    Class<?> type = Class.forName(owner);
    AccessibleObject found =
        member.endsWith(")")
            ? Arrays.stream(type.getDeclaredMethods())
                .filter(
                    method ->
                        member.matches(
                            method.getName().replace("$", "")
                                + "\\((%d)?\\)".formatted(method.getParameterCount())))
                .findFirst()
                .orElseThrow()
            : type.getDeclaredField(member);
    found.setAccessible(true);
    return found;
  }

  /** The value of a field. */
  Object in(Object object) {
    return use(found -> ((Field) found).get(object));
  }

  void setIn(Object object, @Nullable Object value) throws IllegalAccessException {
    ((Field) requireNonNull(FOUND.get(this))).set(object, value);
  }

  Object callOn(Object object, Object... arguments) {
    return use(found -> ((Method) found).invoke(object, arguments));
  }

  private interface Use {
    Object of(AccessibleObject found) throws ReflectiveOperationException;
  }

  private Object use(Use use) {
    try {
      return use.of(requireNonNull(FOUND.get(this)));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(owner + "." + member + " failed", e);
    }
  }

  /** Whether the method is among this thread's callers. */
  boolean isCaller() {
    return Callers.include(frame -> member.equals(frame.getMethodName() + "()"));
  }
}
