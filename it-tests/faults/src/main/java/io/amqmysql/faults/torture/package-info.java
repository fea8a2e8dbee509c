/**
 * Keeps a pair of brokers under load, injects each {@code Fault}, and checks what the clients saw.
 *
 * <p>Producers send numbered messages to queues, a virtual topic and a topic with durable
 * subscriptions: through {@code failover:}, asynchronously, in local and XA transactions,
 * scheduled, and by SQL. Consumers ack one by one or in transactions, of which one in eight is
 * rolled back, and some send on, select or make dead letters. Branches in doubt are recovered as a
 * transaction manager would. The client's duplicate detection is off, and the lease is 1 s.
 *
 * <p>After each fault, every client must make progress and exactly one broker must serve, within 30
 * s. In the calm last phase every reader is emptied, and the rows must go. A seed repeats the
 * faults but not the timing, so each history is kept in {@code target/torture}. The tests of
 * replicas and clusters use the same load and checker.
 *
 * <p>The checker has caught these broken stores:
 *
 * <ul>
 *   <li>Sends confirmed before their commit, under {@code kill-master-in-outage}: lost messages,
 *       repeats and torn transactions.
 *   <li>A fence that compares no token, under {@code freeze-master} and {@code isolate-master}: two
 *       masters.
 *   <li>A fence that compares nothing, under {@code late-request}: rows left over.
 * </ul>
 */
package io.amqmysql.faults.torture;
