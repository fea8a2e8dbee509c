package io.amqmysql.bench.scale;

import io.amqmysql.bench.load.Settle;
import io.amqmysql.bench.load.Traffic;
import io.amqmysql.bench.rig.MySql;
import io.amqmysql.bench.rig.Rig;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/** Half are queues and half are topics, with one wildcard consumer for each half. */
final class ManyDestinations {
  private static final ActiveMQTopic ALL_TOPICS = new ActiveMQTopic("many.>");
  private static final int MESSAGES_EACH = 10;
  private static final int PER_COMMIT = 50;
  private static final int FEW_QUERIES = 10;

  private ManyDestinations() {}

  static void measure(Rig rig, int size, Duration window, Findings findings) throws Exception {
    rig.reset();
    try (var connection = subscriberConnection(rig)) {
      connection.createSession().createDurableSubscriber(ALL_TOPICS, Traffic.SUBSCRIPTION);
    }
    double create = Stopwatch.cpuMillis(rig, () -> send(rig, size, 1));
    findings.add("CPU ms to create one", create / size, Bound.NO_GROWTH);

    double send = Stopwatch.cpuMillis(rig, () -> send(rig, size, MESSAGES_EACH - 1));
    findings.add("CPU ms to send a message", send / size / (MESSAGES_EACH - 1), Bound.NO_GROWTH);

    // Expiry is what an idle broker does for each destination, so it has to fall in the sample.
    double restart = Stopwatch.millis(() -> rig.restartWithExpiryEvery(window));
    findings.add("ms of a restart, for each", restart / size, Bound.NO_GROWTH);
    findings.add(
        "idle queries a second, with a backlog",
        idleQueries(rig.database(), window),
        Bound.bothAtMost(FEW_QUERIES));

    rig.restartWithExpiryEvery(Rig.USUAL_EXPIRY_PERIOD);
    double receive = Stopwatch.cpuMillis(rig, () -> receive(rig, (long) size * MESSAGES_EACH));
    findings.add("CPU ms to deliver a message", receive / size / MESSAGES_EACH, Bound.NO_GROWTH);

    rig.restartWithExpiryEvery(window);
    findings.add(
        "idle queries a second, empty",
        idleQueries(rig.database(), window),
        Bound.bothAtMost(FEW_QUERIES));
  }

  private static void send(Rig rig, int size, int rounds) throws JMSException {
    try (var connection = rig.connect("")) {
      var session = connection.createSession(Session.SESSION_TRANSACTED);
      var producer = session.createProducer(null);
      for (int i = 1; i <= size * rounds; i++) {
        int index = i % size;
        var name = "many." + index;
        var message = session.createBytesMessage();
        message.writeBytes(new byte[Traffic.KIBIBYTE]);
        producer.send(index % 2 == 0 ? new ActiveMQQueue(name) : new ActiveMQTopic(name), message);
        if (i % PER_COMMIT == 0) {
          session.commit();
        }
      }
      session.commit();
    }
  }

  private static void receive(Rig rig, long expected) throws Exception {
    var received = new AtomicLong();
    try (var connection = subscriberConnection(rig)) {
      connection
          .createSession()
          .createConsumer(new ActiveMQQueue("many.>"))
          .setMessageListener(message -> received.incrementAndGet());
      connection
          .createSession()
          .createDurableSubscriber(ALL_TOPICS, Traffic.SUBSCRIPTION)
          .setMessageListener(message -> received.incrementAndGet());
      connection.start();
      Settle.at(expected, "messages received", received::get);
    }
    Settle.at(0, "rows left", rig::messageRows);
  }

  private static Connection subscriberConnection(Rig rig) throws JMSException {
    var connection = rig.connect("");
    connection.setClientID("many");
    return connection;
  }

  /** The first rounds of expiry after a start read each backlog's head, and are left out. */
  private static double idleQueries(MySql database, Duration window) throws Exception {
    Thread.sleep(window.toMillis() * 3);
    long before = queries(database);
    double millis = Stopwatch.millis(() -> Thread.sleep(window.toMillis() * 2));
    long ownQueries = 2;
    return (queries(database) - before - ownQueries) * 1e3 / millis;
  }

  private static long queries(MySql database) throws SQLException {
    return database.status("Questions") + database.status("Com_admin_commands");
  }
}
