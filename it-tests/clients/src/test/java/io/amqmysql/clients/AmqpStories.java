package io.amqmysql.clients;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerProcess;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ClientOptions;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.junit.jupiter.api.function.Executable;

record AmqpStories(BrokerProcess broker, Database database) {
  private static final long PATIENCE_SECONDS = Wait.PATIENCE.toSeconds();

  void addTo(Stories stories) {
    stories
        .add("AMQP: string, UUID, numeric and binary ids come back unchanged", this::foreignIds)
        .add("AMQP: two messages that share an id both survive", this::sharedId)
        .add("AMQP: an accepted message stays gone, and unsettled ones return", this::settlement)
        .add("AMQP: a durable subscriber gets what it missed", this::durableSubscriber);
  }

  private Executable foreignIds() throws Exception {
    List<Object> ids =
        List.of(
            "order-42",
            "ID:looks:like:openwire:1",
            UUID.fromString("123e4567-e89b-12d3-a456-426614174000"),
            UnsignedLong.valueOf(Long.MAX_VALUE),
            new Binary(new byte[] {0, -1, 58, 127}));
    for (Object id : ids) {
      send("amqp.ids", Message.create("body").messageId(id).correlationId(id).property("n", 7));
    }
    return () -> {
      assertThat(
              database.column("SELECT message_id FROM amq_messages WHERE destination = 'amqp.ids'"))
          .hasSameSizeAs(ids)
          .anyMatch(id -> id.endsWith("order-42"));
      try (var client = client("reader")) {
        var receiver = connect(client).openReceiver("amqp.ids");
        for (Object id : ids) {
          var message = next(receiver).message();
          assertThat(message.messageId()).isEqualTo(id);
          assertThat(message.correlationId()).isEqualTo(id);
          assertThat(message.property("n")).isEqualTo(7);
          assertThat(message.body()).isEqualTo("body");
        }
        receiver.close();
      }
    };
  }

  /** AMQP senders choose their ids, so an id says nothing about being a resend. */
  private Executable sharedId() throws Exception {
    send("amqp.twins", Message.create("one").messageId("twin"));
    send("amqp.twins", Message.create("two").messageId("twin"));
    return () -> assertThat(receive("amqp.twins", 2)).containsExactly("one", "two");
  }

  private Executable settlement() throws Exception {
    for (String body : List.of("first", "second", "third")) {
      send("amqp.orders", Message.create(body));
    }
    var cutOff = client("picker");
    var receiver =
        connect(cutOff).openReceiver("amqp.orders", new ReceiverOptions().autoAccept(false));
    next(receiver);
    next(receiver).accept();
    // AMQP does not confirm a settlement.
    Wait.until("the ack is stored", () -> database.bodiesIn("amqp.orders").size() == 2);
    return () -> {
      cutOff.close();
      assertThat(receive("amqp.orders", 2)).containsExactly("first", "third");
    };
  }

  private Executable durableSubscriber() throws Exception {
    String topic = "topic://amqp.news";
    try (var client = client("subscriber")) {
      connect(client).openDurableReceiver(topic, "news").openFuture().get().detach();
    }
    send(topic, Message.create("morning"));
    send(topic, Message.create(new byte[] {1, 2, 3}));
    return () -> {
      try (var client = client("subscriber")) {
        var receiver = connect(client).openDurableReceiver(topic, "news");
        assertThat(next(receiver).message().body()).isEqualTo("morning");
        assertThat(next(receiver).message().body()).isEqualTo(new byte[] {1, 2, 3});
        receiver.detach();
      }
    };
  }

  private void send(String address, Message<?> message) throws ClientException {
    try (var client = client(UUID.randomUUID().toString())) {
      connect(client)
          .openSender(address)
          .send(message.durable(true))
          .awaitAccepted(PATIENCE_SECONDS, SECONDS);
    }
  }

  private List<Object> receive(String address, int count) throws ClientException {
    var bodies = new ArrayList<Object>();
    try (var client = client("reader");
        var receiver = connect(client).openReceiver(address)) {
      while (bodies.size() < count) {
        bodies.add(next(receiver).message().body());
      }
    }
    return bodies;
  }

  private static Delivery next(Receiver receiver) throws ClientException {
    Delivery delivery = receiver.receive(PATIENCE_SECONDS, SECONDS);
    assertThat(delivery).as("a message from " + receiver.address()).isNotNull();
    return delivery;
  }

  private static Client client(String containerId) {
    return Client.create(new ClientOptions().id(containerId));
  }

  private Connection connect(Client client) throws ClientException {
    return client.connect(
        "127.0.0.1",
        broker.port("amqp"),
        new ConnectionOptions().openTimeout(PATIENCE_SECONDS, SECONDS));
  }
}
