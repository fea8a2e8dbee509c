package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import org.junit.jupiter.api.function.Executable;

/** Local transactions that commit, roll back, or are still open when the broker goes. */
final class TransactionStories extends Chapter {
  TransactionStories(Broker broker, Database database) {
    super(broker, database);
  }

  @Override
  void addTo(Stories stories) {
    stories
        .add(
            "a publisher's commit stays; its rollback and its open transaction do not",
            this::publisher)
        .add(
            "a subscriber's commit stays; its rollback and its open transaction do not",
            this::subscriber)
        .add("a transaction that moves a message between queues is whole or absent", this::move);
  }

  private Executable publisher() throws Exception {
    var topic = broker.topic("published");
    var subscriber = topic.subscribe("reader");
    var publisher = topic.transactedSender();
    publisher.send("rolled back");
    publisher.rollback();
    publisher.send("committed 1", "committed 2");
    publisher.commit();
    publisher.send("never committed");
    awaitBroker(publisher.session());
    rows.are("published", "committed 1", "committed 2");
    return () -> {
      publisher.close();
      rows.are("published", "committed 1", "committed 2");
      assertThat(subscriber.drain()).containsExactly("committed 1", "committed 2");
      rows.go("published");
    };
  }

  private Executable subscriber() throws Exception {
    var topic = broker.topic("consumed");
    var subscriber = topic.subscribe("transacted");
    topic.send("1", "2", "3", "4");
    var receiver =
        subscriber.receiver(
            broker.withClients(
                factory -> factory.getRedeliveryPolicy().setInitialRedeliveryDelay(0)),
            Session.SESSION_TRANSACTED);
    assertThat(receiver.receive(2)).containsExactly("1", "2");
    receiver.commit();
    assertThat(receiver.receive(1)).containsExactly("3");
    receiver.rollback();
    assertThat(receiver.receive(2)).containsExactly("3", "4");
    awaitBroker(receiver.session());
    return () -> {
      receiver.close();
      rows.become("consumed", "3", "4");
      assertThat(subscriber.drain()).containsExactly("3", "4");
      rows.go("consumed");
    };
  }

  private Executable move() throws Exception {
    var inbox = broker.queue("inbox");
    var outbox = broker.queue("outbox");
    inbox.send("moved", "half moved");
    var mover = inbox.receiver(Session.SESSION_TRANSACTED);
    var producer = mover.session().createProducer(outbox.destination());
    producer.send(mover.next());
    mover.commit();
    producer.send(mover.next());
    awaitBroker(mover.session());
    return () -> {
      mover.close();
      rows.are("inbox", "half moved");
      rows.are("outbox", "moved");
      assertThat(inbox.drain()).containsExactly("half moved");
      assertThat(outbox.drain()).containsExactly("moved");
      rows.go("inbox");
      rows.go("outbox");
    };
  }

  /** Transacted work goes unconfirmed, but the broker answers a later request only after it. */
  private static void awaitBroker(Session session) throws JMSException {
    session.createTemporaryQueue();
  }
}
