package io.amqmysql.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerProcess;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import org.junit.jupiter.api.function.Executable;

record StompStories(BrokerProcess broker, Database database) {
  void addTo(Stories stories) {
    stories
        .add("STOMP: an ack in the middle holds, and its neighbours return", this::ackInTheMiddle)
        .add("STOMP: only the committed transaction survives", this::transactions)
        .add("STOMP: a durable subscriber gets what it missed", this::durableSubscriber);
  }

  private Executable ackInTheMiddle() throws Exception {
    try (var client = connect("picker")) {
      client.send("/queue/stomp.orders", "first 订单", "region:north");
      client.send("/queue/stomp.orders", "second");
      client.send("/queue/stomp.orders", "third");
      client.subscribe("/queue/stomp.orders");
      client.next();
      client.ack(client.next());
    }
    return () -> {
      assertThat(database.bodiesIn("stomp.orders")).containsExactly("first 订单", "third");
      try (var client = connect("picker")) {
        client.subscribe("/queue/stomp.orders");
        var first = client.next();
        assertThat(first.getBody()).isEqualTo("first 订单");
        assertThat(first.getHeaders()).containsEntry("region", "north");
        client.ack(first);
        assertThat(client.receive(1)).containsExactly("third");
      }
    };
  }

  private Executable transactions() throws Exception {
    var cutOff = connect("clerk");
    cutOff.command("BEGIN", "transaction:open");
    cutOff.command("BEGIN", "transaction:done");
    cutOff.send("/queue/stomp.ledger", "never committed", "transaction:open");
    cutOff.send("/queue/stomp.ledger", "debit", "transaction:done");
    cutOff.send("/queue/stomp.ledger", "credit", "transaction:done");
    cutOff.command("COMMIT", "transaction:done");
    return () -> {
      cutOff.close();
      assertThat(broker.queue("stomp.ledger").drain()).containsExactly("debit", "credit");
    };
  }

  private Executable durableSubscriber() throws Exception {
    String durable = "activemq.subscriptionName:news";
    try (var reader = connect("reader")) {
      reader.subscribe("/topic/stomp.news", durable);
      reader.command("UNSUBSCRIBE", "id:0"); // Without the name, this only goes offline.
    }
    try (var writer = connect("writer")) {
      writer.send("/topic/stomp.news", "morning");
      writer.send("/topic/stomp.news", "evening");
    }
    return () -> {
      try (var reader = connect("reader")) {
        reader.subscribe("/topic/stomp.news", durable);
        assertThat(reader.receive(2)).containsExactly("morning", "evening");
      }
    };
  }

  private StompClient connect(String clientId) throws Exception {
    return new StompClient(broker.port("stomp"), clientId);
  }
}
