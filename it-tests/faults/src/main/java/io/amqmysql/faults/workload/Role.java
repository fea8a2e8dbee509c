package io.amqmysql.faults.workload;

import java.util.List;
import java.util.Optional;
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

  /** Read only at the end, so that it grows deep and a doubled row stays there to be seen. */
  static final Role ARCHIVIST = consumer("archivist", Mode.LOCAL_TRANSACTIONS, ARCHIVE);

  static final List<Role> CONSUMERS =
      List.of(
          consumer("order-reader", Mode.SYNCHRONOUS, ORDERS),
          consumer("payment-relay", Mode.LOCAL_TRANSACTIONS, PAYMENTS, INVOICES),
          consumer("invoice-relay", Mode.XA, INVOICES, ARCHIVE),
          consumer("news-reader", Mode.SYNCHRONOUS, NEWS),
          consumer("news-local", Mode.LOCAL_TRANSACTIONS, NEWS),
          consumer("news-xa", Mode.XA, NEWS));

  static final List<Role> PRODUCERS =
      List.of(
          producer("order-sender", Mode.SYNCHRONOUS, true, ORDERS),
          producer("archive-sender", Mode.SYNCHRONOUS, true, ARCHIVE),
          producer("news-sender", Mode.SYNCHRONOUS, true, NEWS),
          producer("hasty-sender", Mode.ASYNCHRONOUS, false, PAYMENTS),
          producer("local-sender", Mode.LOCAL_TRANSACTIONS, true, ORDERS, PAYMENTS, NEWS),
          producer("xa-sender", Mode.XA, false, PAYMENTS, NEWS, ARCHIVE));

  private static Role consumer(
      String name, Mode mode, ActiveMQDestination source, ActiveMQDestination... targets) {
    return new Role(name, mode, false, Optional.of(source), List.of(targets));
  }

  private static Role producer(
      String name, Mode mode, boolean failover, ActiveMQDestination... targets) {
    return new Role(name, mode, failover, Optional.empty(), List.of(targets));
  }
}
