package io.amqmysql.features;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Source;
import io.amqmysql.support.Subscriber;
import io.amqmysql.support.Target;
import io.amqmysql.support.TestQueue;
import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;

/** One XA transaction branch, on a connection of its own. */
final class Branch implements AutoCloseable {
  /** What a transaction manager can do with a prepared branch. */
  enum Outcome {
    COMMIT,
    ROLLBACK,
    FORGET;

    void apply(Broker broker, Xid xid) throws JMSException, XAException {
      try (var connection = connect(broker, null)) {
        var resource = connection.createXASession().getXAResource();
        switch (this) {
          case COMMIT -> resource.commit(xid, false);
          case ROLLBACK -> resource.rollback(xid);
          case FORGET -> resource.forget(xid);
        }
      }
    }
  }

  private final XAConnection connection;
  private final XASession session;
  private final Xid xid;

  Branch(Broker broker, @Nullable String clientId, Xid xid) throws JMSException, XAException {
    this.xid = xid;
    connection = connect(broker, clientId);
    session = connection.createXASession();
    session.getXAResource().start(xid, XAResource.TMNOFLAGS);
  }

  /** Starts a branch that can receive from this source. */
  static Branch on(Source source) throws JMSException, XAException {
    String clientId =
        unwrap(source) instanceof Subscriber subscriber ? subscriber.clientId() : null;
    return new Branch(
        source.broker(),
        clientId,
        xid(1, UUID.randomUUID().toString().getBytes(UTF_8), new byte[] {1}));
  }

  static Xid prepareSend(Channel channel, String... texts) throws JMSException, XAException {
    try (var branch = on(channel)) {
      branch.send(channel, texts);
      return branch.prepare();
    }
  }

  /** Prepares the acks of the next messages, which must be these. */
  static Xid prepareAck(Source source, String... texts) throws JMSException, XAException {
    try (var branch = on(source)) {
      assertThat(branch.receive(source, texts.length)).containsExactly(texts);
      return branch.prepare();
    }
  }

  static Xid xid(int format, byte[] globalId, byte[] qualifier) {
    var xid = new XATransactionId();
    xid.setFormatId(format);
    xid.setGlobalTransactionId(globalId);
    xid.setBranchQualifier(qualifier);
    return xid;
  }

  /** The branches that the broker reports as prepared. */
  static List<Xid> recover(Broker broker) throws JMSException, XAException {
    try (var connection = connect(broker, null)) {
      return List.of(connection.createXASession().getXAResource().recover(XAResource.TMSTARTRSCAN));
    }
  }

  void send(Target target, String... texts) throws JMSException {
    for (String text : texts) {
      send(target, text, Message.DEFAULT_PRIORITY, Map.of());
    }
  }

  void send(Target target, String text, int priority, Map<String, ?> properties)
      throws JMSException {
    var message = session.createTextMessage(text);
    for (var property : properties.entrySet()) {
      message.setObjectProperty(property.getKey(), property.getValue());
    }
    try (var producer = session.createProducer(target.destination())) {
      producer.send(message, DeliveryMode.PERSISTENT, priority, 0);
    }
  }

  List<String> receive(Source source, int count) throws JMSException {
    MessageConsumer consumer =
        unwrap(source) instanceof Subscriber subscriber
            ? session.createDurableSubscriber(
                subscriber.topic().destination(), subscriber.name(), subscriber.selector(), false)
            : session.createConsumer(
                ((TestQueue) unwrap(source)).destination(),
                ((TestQueue) unwrap(source)).selector());
    var texts = new ArrayList<String>();
    while (texts.size() < count) {
      Message message = consumer.receive(Wait.PATIENCE.toMillis());
      assertThat(message).as("the message after %s", texts).isNotNull();
      texts.add(Texts.of(message));
    }
    return texts;
  }

  Xid end() throws XAException {
    session.getXAResource().end(xid, XAResource.TMSUCCESS);
    return xid;
  }

  Xid prepare() throws XAException {
    assertThat(session.getXAResource().prepare(end())).isEqualTo(XAResource.XA_OK);
    return xid;
  }

  void commitPrepared() throws XAException {
    session.getXAResource().commit(xid, false);
  }

  void commitInOnePhase() throws XAException {
    session.getXAResource().commit(end(), true);
  }

  /** Also succeeds when the broker has died meanwhile. */
  @Override
  public void close() throws JMSException {
    try {
      connection.close();
    } catch (JMSException e) {
      if (!(e.getCause() instanceof IOException)) {
        throw e;
      }
    }
  }

  private static Source unwrap(Source source) {
    return source instanceof Channel channel ? channel.source() : source;
  }

  static XAConnection connect(Broker broker, @Nullable String clientId) throws JMSException {
    var factory = new ActiveMQXAConnectionFactory(broker.url());
    factory.setClientID(clientId);
    factory.setWatchTopicAdvisories(false);
    factory.getPrefetchPolicy().setAll(0);
    var connection = factory.createXAConnection();
    connection.start();
    return connection;
  }
}
