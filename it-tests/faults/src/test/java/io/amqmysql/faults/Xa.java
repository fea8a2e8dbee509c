package io.amqmysql.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Target;
import io.amqmysql.support.TestQueue;
import io.amqmysql.support.TestTopic;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.XATransactionId;

/** A transaction manager's calls, each on a connection of its own. */
record Xa(Broker broker, String clientId) {
  Xa(Broker broker) {
    this(broker, "manager");
  }

  private interface Work {
    void in(XASession session) throws JMSException, XAException;
  }

  Xid prepareSend(Target target, String text) throws JMSException, XAException {
    return prepare(
        session ->
            session.createProducer(target.destination()).send(session.createTextMessage(text)));
  }

  /** Prepares the ack of the queue's first message. */
  Xid prepareAck(TestQueue queue) throws JMSException, XAException {
    return prepare(
        session ->
            assertThat(
                    session.createConsumer(queue.destination()).receive(Wait.PATIENCE.toMillis()))
                .isNotNull());
  }

  /** Prepares the ack of the first message of this client's subscription. */
  Xid prepareAck(TestTopic topic) throws JMSException, XAException {
    return prepare(
        session -> {
          var subscriber = session.createDurableSubscriber(topic.destination(), clientId);
          assertThat(subscriber.receive(Wait.PATIENCE.toMillis())).isNotNull();
        });
  }

  void commit(Xid xid) throws JMSException, XAException {
    connected(session -> session.getXAResource().commit(xid, false));
  }

  void rollback(Xid xid) throws JMSException, XAException {
    connected(session -> session.getXAResource().rollback(xid));
  }

  List<Xid> prepared() throws JMSException, XAException {
    var found = new ArrayList<Xid>();
    connected(
        session ->
            Collections.addAll(found, session.getXAResource().recover(XAResource.TMSTARTRSCAN)));
    return found;
  }

  private Xid prepare(Work work) throws JMSException, XAException {
    var xid = new XATransactionId();
    xid.setGlobalTransactionId(UUID.randomUUID().toString().getBytes(UTF_8));
    xid.setBranchQualifier(new byte[] {1});
    connected(
        session -> {
          session.getXAResource().start(xid, XAResource.TMNOFLAGS);
          work.in(session);
          session.getXAResource().end(xid, XAResource.TMSUCCESS);
          assertThat(session.getXAResource().prepare(xid)).isEqualTo(XAResource.XA_OK);
        });
    return xid;
  }

  private void connected(Work work) throws JMSException, XAException {
    try (var connection = new ActiveMQXAConnectionFactory(broker.url()).createXAConnection()) {
      connection.setClientID(clientId);
      connection.start();
      work.in(connection.createXASession());
    }
  }
}
