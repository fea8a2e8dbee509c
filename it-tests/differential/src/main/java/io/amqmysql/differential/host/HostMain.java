package io.amqmysql.differential.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.amqmysql.differential.story.Step;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A JVM that holds many embedded brokers, one for each connection. This package runs on ActiveMQ 5
 * and 6 alike, so it must name no JMS type.
 */
public final class HostMain {
  public static final String READY = "Takes orders on port ";

  private static final Logger LOG = LoggerFactory.getLogger(HostMain.class);

  /** A broker's threads inherit it, so each broker gets a log of its own. */
  private static final InheritableThreadLocal<PrintStream> LOG_FILE =
      new InheritableThreadLocal<>();

  private HostMain() {}

  public static void main(String[] arguments) throws IOException {
    System.setErr(new PrintStream(new OwnLog(), true, UTF_8));
    try (var server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      System.out.println(READY + server.getLocalPort() + ".");
      while (true) {
        Socket socket = server.accept();
        new Thread(() -> serve(socket), "orders").start();
      }
    }
  }

  private static void serve(Socket socket) {
    try (var wire = new Wire(socket);
        var log =
            new PrintStream(new FileOutputStream(wire.read().text("log"), true), true, UTF_8)) {
      LOG_FILE.set(log);
      var broker = new HostedBroker();
      try {
        while (true) {
          wire.write(answer(broker, wire.read()));
        }
      } catch (EOFException done) {
        broker.stop();
      }
    } catch (Exception e) {
      LOG.warn("Gave up a broker", e);
    }
  }

  private static Step answer(HostedBroker broker, Step order) {
    try {
      return Step.of("done").with("result", broker.obey(order));
    } catch (Exception | LinkageError e) {
      LOG.warn("Could not {}", order.verb(), e);
      return Step.of("failed").with("result", e);
    }
  }

  private static final class OwnLog extends OutputStream {
    @Override
    public void write(int b) {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      PrintStream own = LOG_FILE.get();
      (own == null ? System.out : own).write(bytes, offset, length);
    }
  }
}
