package io.amqmysql.faults.workload;

import io.amqmysql.faults.history.Event;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/**
 * What one client does, over and over: it receives from its source and sends to its targets.
 *
 * @param failover whether it leaves reconnecting and resending to {@code failover:}. No consumer
 *     does, since a broker confirms an ack that was replayed to it without applying it.
 */
record Role(
    String name,
    Mode mode,
    boolean failover,
    Optional<ActiveMQDestination> source,
    List<ActiveMQDestination> targets) {

  enum Mode {
    /** Waits for each send or ack to be confirmed. */
    SYNCHRONOUS,
    /** Sends without waiting. */
    ASYNCHRONOUS,
    LOCAL_TRANSACTIONS,
    XA
  }

  private static final ActiveMQQueue ORDERS = new ActiveMQQueue("orders");
  private static final ActiveMQQueue PAYMENTS = new ActiveMQQueue("payments");
  private static final ActiveMQQueue INVOICES = new ActiveMQQueue("invoices");
  private static final ActiveMQQueue ARCHIVE = new ActiveMQQueue("archive");
  private static final ActiveMQTopic NEWS = new ActiveMQTopic("news");

  /** Its messages are scheduled. */
  static final ActiveMQQueue REMINDERS = new ActiveMQQueue("reminders");

  /** Its messages expire, since nobody reads it. */
  static final ActiveMQQueue OFFERS = new ActiveMQQueue("offers");

  private static final ActiveMQQueue DEAD_LETTERS = new ActiveMQQueue("ActiveMQ.DLQ");
  private static final ActiveMQTopic EVENTS = new ActiveMQTopic("VirtualTopic.events");
  private static final ActiveMQQueue EVENTS_A = new ActiveMQQueue("Consumer.a.VirtualTopic.events");
  private static final ActiveMQQueue EVENTS_B = new ActiveMQQueue("Consumer.b.VirtualTopic.events");
  private static final String SELECTIVE = "news-selective";

  /** Read only at the end, so that it grows deep and a doubled row stays there to be seen. */
  static final Role ARCHIVIST = consumer("archivist", Mode.LOCAL_TRANSACTIONS, ARCHIVE);

  static final List<Role> CONSUMERS =
      List.of(
          consumer("order-reader", Mode.SYNCHRONOUS, ORDERS),
          consumer("payment-relay", Mode.LOCAL_TRANSACTIONS, PAYMENTS, INVOICES),
          consumer("invoice-relay", Mode.XA, INVOICES, ARCHIVE),
          consumer("news-reader", Mode.SYNCHRONOUS, NEWS),
          consumer("news-local", Mode.LOCAL_TRANSACTIONS, NEWS),
          consumer("news-xa", Mode.XA, NEWS),
          consumer(SELECTIVE, Mode.SYNCHRONOUS, NEWS),
          consumer("events-a", Mode.LOCAL_TRANSACTIONS, EVENTS_A),
          consumer("events-b", Mode.LOCAL_TRANSACTIONS, EVENTS_B),
          consumer("reminder-reader", Mode.LOCAL_TRANSACTIONS, REMINDERS),
          consumer("undertaker", Mode.LOCAL_TRANSACTIONS, DEAD_LETTERS));

  static final List<Role> PRODUCERS =
      List.of(
          producer("order-sender", Mode.SYNCHRONOUS, true, ORDERS),
          producer("archive-sender", Mode.SYNCHRONOUS, true, ARCHIVE),
          producer("news-sender", Mode.SYNCHRONOUS, true, NEWS),
          producer("event-sender", Mode.SYNCHRONOUS, true, EVENTS),
          producer("reminder-sender", Mode.SYNCHRONOUS, true, REMINDERS),
          producer("offer-sender", Mode.SYNCHRONOUS, false, OFFERS),
          producer("hasty-sender", Mode.ASYNCHRONOUS, false, PAYMENTS),
          producer("local-sender", Mode.LOCAL_TRANSACTIONS, true, ORDERS, PAYMENTS, NEWS),
          producer("xa-sender", Mode.XA, false, PAYMENTS, NEWS, ARCHIVE),
          producer("reminder-xa", Mode.XA, false, REMINDERS));

  /** Whether it needs a broker with a scheduler, and with frequent looks for expired messages. */
  boolean needsTimers() {
    return Stream.concat(source.stream(), targets.stream())
        .anyMatch(List.of(REMINDERS, OFFERS, DEAD_LETTERS)::contains);
  }

  /** A consumer's selector takes the messages whose number divides by this. */
  int step() {
    return name.equals(SELECTIVE) ? 5 : 1;
  }

  Event.Subscribed subscription() {
    ActiveMQDestination from = source.orElseThrow();
    if (from.equals(DEAD_LETTERS)) {
      return new Event.Subscribed(name, OFFERS.getPhysicalName(), 1, Event.Promise.AT_LEAST_ONCE);
    }
    return new Event.Subscribed(
        name,
        (from.equals(EVENTS_A) || from.equals(EVENTS_B) ? EVENTS : from).getPhysicalName(),
        step(),
        from.equals(REMINDERS) ? Event.Promise.ONCE : Event.Promise.ONCE_IN_ORDER);
  }

  private static Role consumer(
      String name, Mode mode, ActiveMQDestination source, ActiveMQDestination... targets) {
    return new Role(name, mode, false, Optional.of(source), List.of(targets));
  }

  private static Role producer(
      String name, Mode mode, boolean failover, ActiveMQDestination... targets) {
    return new Role(name, mode, failover, Optional.empty(), List.of(targets));
  }
}
