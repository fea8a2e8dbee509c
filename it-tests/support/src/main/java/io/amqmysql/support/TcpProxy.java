package io.amqmysql.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** A proxy between two loopback ports that can be slow, break and lie, as a network does. */
public final class TcpProxy implements AutoCloseable {
  /** URL options for Connector/J that turn TLS off, so that requests can be chosen by content. */
  public static final String PLAIN_TEXT = "sslMode=DISABLED&allowPublicKeyRetrieval=true";

  private final ServerSocket listener;
  private final boolean delays;
  private final Set<ProxyLink> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong roundTrips = new AtomicLong();
  private final AtomicReference<Trap> trap = new AtomicReference<>();
  private volatile int targetPort;
  private volatile Duration addedRoundTrip;
  private boolean blackHole;

  /**
   * Waits for one request. With a {@code release} it holds the request, else it drops the reply.
   */
  record Trap(
      Predicate<String> request,
      Optional<CompletableFuture<?>> release,
      CompletableFuture<Void> sprung) {}

  private TcpProxy(int targetPort, Duration addedRoundTrip) throws IOException {
    this.targetPort = targetPort;
    this.addedRoundTrip = addedRoundTrip;
    delays = !addedRoundTrip.isZero();
    listener = new ServerSocket(0, 500, InetAddress.getLoopbackAddress());
  }

  /** Listens on a free port. */
  public static TcpProxy to(int targetPort) {
    return to(targetPort, Duration.ZERO);
  }

  /** Listens on a free port, and makes each round trip longer without limiting throughput. */
  public static TcpProxy to(int targetPort, Duration addedRoundTrip) {
    try {
      var proxy = new TcpProxy(targetPort, addedRoundTrip);
      ProxyLink.spawn("accept", proxy::accept);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** How many times, over all connections, the server has begun to answer a request. */
  public long roundTrips() {
    return roundTrips.get();
  }

  /** Changes the delay, on open connections too. The proxy must have been created with one. */
  public void setAddedRoundTrip(Duration addedRoundTrip) {
    if (!delays) {
      throw new IllegalStateException("Create the proxy with a delay, so that it queues replies");
    }
    this.addedRoundTrip = addedRoundTrip;
  }

  /** Sends new connections to another port. Open ones stay where they are. */
  public void retarget(int port) {
    targetPort = port;
  }

  /** Closes every open connection. New ones work. */
  public void cut() {
    links.forEach(ProxyLink::close);
  }

  /** Lets nothing through on old or new connections, not even the news that one end has closed. */
  public synchronized void blackHole() {
    blackHole = true;
    links.forEach(link -> link.setSilent(true));
  }

  /** Ends a black hole. What it held arrives late. */
  public synchronized void restore() {
    blackHole = false;
    links.forEach(link -> link.setSilent(false));
  }

  /** Ends a black hole for new connections. Old ones stay silent, as behind a rebooted firewall. */
  public synchronized void restoreForNewConnections() {
    blackHole = false;
  }

  /**
   * Passes on the next matching request, and closes its connection in place of the reply.
   *
   * @param request sees each piece that a client writes, as ISO-8859-1; see {@link #PLAIN_TEXT}
   * @return completes when the reply has been dropped
   */
  public CompletableFuture<Void> dropReplyTo(Predicate<String> request) {
    return set(new Trap(request, Optional.empty(), new CompletableFuture<>()));
  }

  /**
   * Closes the client's end at the next matching request, which reaches the server only once {@code
   * release} completes.
   *
   * @return completes when the request is held
   */
  public CompletableFuture<Void> holdRequest(
      Predicate<String> request, CompletableFuture<?> release) {
    return set(new Trap(request, Optional.of(release), new CompletableFuture<>()));
  }

  @Override
  public void close() {
    ProxyLink.closeAll(listener);
    cut();
  }

  private CompletableFuture<Void> set(Trap next) {
    trap.set(next);
    return next.sprung();
  }

  Optional<Trap> trapFor(byte[] request, int length) {
    return Optional.ofNullable(trap.get())
        .filter(t -> t.request().test(new String(request, 0, length, StandardCharsets.ISO_8859_1)))
        .filter(t -> trap.compareAndSet(t, null));
  }

  long delayNanos() {
    return addedRoundTrip.toNanos();
  }

  void countRoundTrip() {
    roundTrips.incrementAndGet();
  }

  void forget(ProxyLink link) {
    links.remove(link);
  }

  private void accept() throws IOException {
    while (!listener.isClosed()) {
      open(listener.accept());
    }
  }

  private synchronized void open(Socket client) {
    var link = new ProxyLink(this, client, delays);
    link.setSilent(blackHole);
    links.add(link);
    link.connect(targetPort);
  }
}
