package io.amqmysql.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Wait;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.activemq.transport.stomp.StompConnection;
import org.apache.activemq.transport.stomp.StompFrame;

/** A STOMP connection that waits for a receipt to every frame it sends. */
final class StompClient implements AutoCloseable {
  private final StompConnection connection = new StompConnection();
  private final Queue<StompFrame> messages = new ArrayDeque<>();

  StompClient(int port, String clientId) throws Exception {
    connection.open("127.0.0.1", port);
    connection.sendFrame("CONNECT\naccept-version:1.1\nclient-id:" + clientId + "\n\n\0");
    assertThat(read().getAction()).isEqualTo("CONNECTED");
  }

  void send(String destination, String body, String... headers) throws Exception {
    var all = new ArrayList<>(List.of("destination:" + destination, "persistent:true"));
    all.addAll(List.of(headers));
    exchange("SEND", all, body);
  }

  void command(String name, String... headers) throws Exception {
    exchange(name, List.of(headers), "");
  }

  void subscribe(String destination, String... headers) throws Exception {
    var all =
        new ArrayList<>(List.of("destination:" + destination, "id:0", "ack:client-individual"));
    all.addAll(List.of(headers));
    exchange("SUBSCRIBE", all, "");
  }

  StompFrame next() throws Exception {
    return messages.isEmpty() ? read() : messages.remove();
  }

  void ack(StompFrame message) throws Exception {
    // Header values arrive unescaped, and message ids hold colons.
    String id = message.getHeaders().get("message-id").replace(":", "\\c");
    command("ACK", "subscription:0", "message-id:" + id);
  }

  /** Waits for that many messages, and acks each. */
  List<String> receive(int count) throws Exception {
    var bodies = new ArrayList<String>();
    while (bodies.size() < count) {
      StompFrame message = next();
      ack(message);
      bodies.add(message.getBody());
    }
    return bodies;
  }

  private void exchange(String command, List<String> headers, String body) throws Exception {
    connection.sendFrame(
        command + "\nreceipt:done\n" + String.join("\n", headers) + "\n\n" + body + "\0");
    for (StompFrame frame = read(); !frame.getAction().equals("RECEIPT"); frame = read()) {
      assertThat(frame.getAction()).as(frame.toString()).isEqualTo("MESSAGE");
      messages.add(frame);
    }
  }

  private StompFrame read() throws Exception {
    return connection.receive(Wait.PATIENCE.toMillis());
  }

  @Override
  public void close() throws IOException {
    connection.close();
  }
}
