package io.amqmysql.support;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** One connection through a {@link TcpProxy}. The whole added delay is put on the replies. */
final class ProxyLink {
  private static final int BUFFER_BYTES = 256 * 1024;
  private static final long MAX_OVERSLEEP_NANOS = 150_000;

  private final TcpProxy proxy;
  private final Socket client;
  private final Socket server = new Socket();
  private final boolean delays;
  private final BlockingQueue<Reply> delayed = new LinkedBlockingQueue<>();
  private final AtomicBoolean awaitsReply = new AtomicBoolean();
  private volatile Optional<CompletableFuture<Void>> replyToDrop = Optional.empty();
  private boolean silent;

  /** No bytes mean the end of the stream. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Reply(byte[] bytes, long dueNanos) {}

  interface SocketLoop {
    void run() throws IOException, InterruptedException;
  }

  ProxyLink(TcpProxy proxy, Socket client, boolean delays) {
    this.proxy = proxy;
    this.client = client;
    this.delays = delays;
  }

  void connect(int port) {
    spawn("requests", () -> thenClose(() -> connectAndForwardRequests(port)));
  }

  synchronized void setSilent(boolean silent) {
    this.silent = silent;
    notifyAll();
  }

  void close() {
    closeAll(client, server);
    delayed.add(new Reply(new byte[0], System.nanoTime()));
    setSilent(false);
    proxy.forget(this);
  }

  private void connectAndForwardRequests(int port) throws IOException, InterruptedException {
    awaitAudible();
    client.setTcpNoDelay(true);
    server.setTcpNoDelay(true);
    server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    spawn("replies", () -> thenClose(this::forwardReplies));
    var buffer = new byte[BUFFER_BYTES];
    for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
      awaitAudible();
      var trap = proxy.trapFor(buffer, length);
      var release = trap.flatMap(TcpProxy.Trap::release);
      if (release.isPresent()) {
        trap.orElseThrow().sprung().complete(null);
        client.close();
        release.get().join();
      } else if (trap.isPresent()) {
        replyToDrop = trap.map(TcpProxy.Trap::sprung);
      }
      awaitsReply.set(true);
      server.getOutputStream().write(buffer, 0, length);
    }
  }

  private void forwardReplies() throws IOException, InterruptedException {
    if (!delays) {
      readReplies();
      return;
    }
    var writer = spawn("delay", () -> thenClose(this::writeDelayedReplies));
    readReplies();
    delayed.add(new Reply(new byte[0], System.nanoTime()));
    writer.join();
  }

  private void readReplies() throws IOException, InterruptedException {
    var buffer = new byte[BUFFER_BYTES];
    for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
      awaitAudible();
      if (awaitsReply.getAndSet(false)) {
        proxy.countRoundTrip();
      }
      if (replyToDrop.isPresent()) {
        replyToDrop.get().complete(null);
        return;
      } else if (!delays) {
        client.getOutputStream().write(buffer, 0, length);
      } else {
        delayed.add(
            new Reply(Arrays.copyOf(buffer, length), System.nanoTime() + proxy.delayNanos()));
      }
    }
  }

  /** A parked thread wakes late, so it parks for less, by as much as it usually oversleeps. */
  private void writeDelayedReplies() throws IOException, InterruptedException {
    long oversleepNanos = 0;
    for (var reply = delayed.take(); reply.bytes().length > 0; reply = delayed.take()) {
      long wakeNanos = reply.dueNanos() - oversleepNanos;
      for (long left; (left = wakeNanos - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(left);
        long late = Math.min(Math.max(System.nanoTime() - wakeNanos, 0), MAX_OVERSLEEP_NANOS);
        oversleepNanos += (late - oversleepNanos) / 8;
      }
      client.getOutputStream().write(reply.bytes());
    }
  }

  private synchronized void awaitAudible() throws InterruptedException {
    while (silent) {
      wait();
    }
  }

  private void thenClose(SocketLoop loop) throws IOException, InterruptedException {
    try {
      loop.run();
    } finally {
      awaitAudible();
      close();
    }
  }

  static Thread spawn(String name, SocketLoop loop) {
    var thread =
        new Thread(
            () -> {
              try {
                loop.run();
              } catch (IOException | InterruptedException closed) {
                // A closed socket is how each loop ends, and both peers see it for themselves.
              }
            },
            "proxy-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void closeAll(Closeable... sockets) {
    for (var socket : sockets) {
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
