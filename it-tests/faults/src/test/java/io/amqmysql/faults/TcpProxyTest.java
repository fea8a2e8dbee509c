package io.amqmysql.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.TcpProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TcpProxyTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final Duration DELAY = Duration.ofMillis(20);

  @AutoClose private final ServerSocket listener = new ServerSocket(0, 5, LOOPBACK);
  @AutoClose private final TcpProxy proxy = TcpProxy.to(listener.getLocalPort(), DELAY);
  @AutoClose private final Socket client = new Socket(LOOPBACK, proxy.port());
  @AutoClose private final Socket server = listener.accept();

  TcpProxyTest() throws IOException {}

  @Test
  void delaysAndCountsRoundTrips() throws IOException {
    long start = System.nanoTime();
    for (int i = 0; i < 3; i++) {
      assertThat(pass(client, server, 'q')).isEqualTo('q');
      assertThat(pass(server, client, 'a')).isEqualTo('a');
    }
    assertThat(proxy.roundTrips()).isEqualTo(3);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(DELAY.multipliedBy(2));
  }

  @Test
  void cutsBothEnds() throws IOException {
    proxy.cut();
    assertThat(client.getInputStream().read()).isEqualTo(-1);
    assertThat(server.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void aBlackHoleHoldsDataAndNewConnectionsUntilRestored() throws IOException {
    proxy.blackHole();
    server.setSoTimeout(100);
    listener.setSoTimeout(100);
    try (var second = new Socket(LOOPBACK, proxy.port())) {
      assertThatThrownBy(() -> pass(client, server, 'q'))
          .isInstanceOf(SocketTimeoutException.class);
      assertThatThrownBy(listener::accept).isInstanceOf(SocketTimeoutException.class);

      proxy.restore();
      server.setSoTimeout(0);
      listener.setSoTimeout(0);
      assertThat(server.getInputStream().read()).isEqualTo('q');
      try (var accepted = listener.accept()) {
        assertThat(pass(second, accepted, 'n')).isEqualTo('n');
      }
    }
  }

  @Test
  void retargetsOnlyNewConnections() throws IOException {
    try (var other = new ServerSocket(0, 5, LOOPBACK)) {
      proxy.retarget(other.getLocalPort());
      try (var second = new Socket(LOOPBACK, proxy.port());
          var accepted = other.accept()) {
        assertThat(pass(second, accepted, 'n')).isEqualTo('n');
        assertThat(pass(client, server, 'o')).isEqualTo('o');
      }
    }
  }

  @Test
  void dropsTheReplyToTheChosenRequestAlone() throws IOException {
    var dropped = proxy.dropReplyTo("x"::equals);
    pass(client, server, 'q');
    assertThat(pass(server, client, 'a')).isEqualTo('a');
    assertThat(pass(client, server, 'x')).isEqualTo('x');
    assertThat(pass(server, client, 'a')).isEqualTo(-1);
    assertThat(dropped).isCompleted();
  }

  @Test
  void deliversAHeldRequestAfterItsClientHasGone() throws IOException {
    var release = new CompletableFuture<Void>();
    var held = proxy.holdRequest("x"::equals, release);
    assertThat(pass(client, client, 'x')).isEqualTo(-1);
    held.join();
    assertThat(server.getInputStream().available()).isZero();
    release.complete(null);
    assertThat(server.getInputStream().read()).isEqualTo('x');
  }

  private static int pass(Socket from, Socket to, char data) throws IOException {
    from.getOutputStream().write(data);
    return to.getInputStream().read();
  }
}
