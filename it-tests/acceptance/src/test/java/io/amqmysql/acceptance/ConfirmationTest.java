package io.amqmysql.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.BrokerProcess;
import io.amqmysql.support.Database;
import io.amqmysql.support.Source;
import io.amqmysql.support.Store;
import io.amqmysql.support.Target;
import io.amqmysql.support.TcpProxy;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.activemq.ActiveMQSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Nothing is confirmed while MySQL cannot hear of it. A kill rarely hits so short a moment. */
class ConfirmationTest {
  private static Database database;
  private static TcpProxy proxy;
  private static BrokerProcess broker;

  private interface Call {
    void run() throws JMSException;
  }

  @BeforeAll
  static void start() throws Exception {
    database = Database.create();
    proxy = TcpProxy.to(database.server().port());
    var store = Store.mysql(database).with("url", database.urlVia(proxy.port()));
    broker = BrokerConfig.on(store.without("leaseMillis")).start();
  }

  @AfterAll
  static void stop() throws Exception {
    broker.close();
    proxy.close();
    database.close();
  }

  @Test
  void aQueueSendAndItsAck() throws Exception {
    var queue = broker.queue("orders");
    sendAndAck("orders", queue, queue);
  }

  @Test
  void aTopicSendAndItsAck() throws Exception {
    var topic = broker.topic("prices");
    sendAndAck("prices", topic, topic.subscribe("shop"));
  }

  @Test
  void aCommit() throws Exception {
    try (var sender = broker.queue("transacted").transactedSender()) {
      sender.send("a", "b");
      waitsForMySql(sender::commit);
      assertThat(database.bodiesIn("transacted")).containsExactly("a", "b");
    }
  }

  private static void sendAndAck(String name, Target target, Source source) throws Exception {
    try (var sender = target.sender();
        var receiver = source.receiver(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE)) {
      sender.send("first");
      waitsForMySql(() -> sender.send("second"));
      assertThat(database.bodiesIn(name)).containsExactly("first", "second");

      waitsForMySql(receiver.next()::acknowledge);
      assertThat(database.bodiesIn(name)).containsExactly("second");
    }
  }

  private static void waitsForMySql(Call call) throws Exception {
    var result =
        new FutureTask<Void>(
            () -> {
              call.run();
              return null;
            });
    proxy.blackHole();
    try {
      new Thread(result).start();
      assertThatThrownBy(
              () -> result.get(400, TimeUnit.MILLISECONDS), "confirmed while MySQL was unreachable")
          .isInstanceOf(TimeoutException.class);
    } finally {
      proxy.restore();
    }
    result.get(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}
