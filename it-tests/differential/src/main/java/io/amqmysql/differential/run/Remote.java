package io.amqmysql.differential.run;

import io.amqmysql.differential.host.Wire;
import io.amqmysql.differential.story.Step;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;

/** Gives orders to one broker in a host. Closing stops the broker, without waiting for it. */
final class Remote implements AutoCloseable {
  /** The broker answered with an exception. */
  static final class OrderFailed extends IOException {
    private static final long serialVersionUID = 1;

    OrderFailed(String message) {
      super(message);
    }
  }

  private final Wire wire;

  Remote(Host host, Path log) throws IOException {
    wire = new Wire(new Socket(InetAddress.getLoopbackAddress(), host.port()));
    wire.write(Step.of("open").with("log", log));
  }

  String ask(Step order) throws IOException {
    wire.write(order);
    Step answer = wire.read();
    if (answer.verb().equals("failed")) {
      throw new OrderFailed(order.verb() + ": " + answer.text("result"));
    }
    return answer.text("result");
  }

  String ask(String verb, String from) throws IOException {
    return ask(Step.of(verb).with("from", from));
  }

  boolean holds(String verb) throws IOException {
    return Boolean.parseBoolean(ask(Step.of(verb)));
  }

  @Override
  public void close() throws IOException {
    wire.close();
  }
}
