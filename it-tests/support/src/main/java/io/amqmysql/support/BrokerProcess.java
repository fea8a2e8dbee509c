package io.amqmysql.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.remote.JMXConnectorFactory;

/** A broker in a JVM of its own, which keeps its ports and its data folder across restarts. */
public final class BrokerProcess implements Broker, AutoCloseable {
  private final BrokerConfig config;
  private final Path folder = Files.createTempDirectory("broker");
  private ChildProcess process;

  BrokerProcess(BrokerConfig config) throws IOException {
    this.config = config;
    process = config.spawn(folder);
  }

  /** The configuration, which can be changed for the next start. */
  public BrokerConfig config() {
    return config;
  }

  @Override
  public String url() {
    return "tcp://127.0.0.1:" + port("tcp");
  }

  public int port(String scheme) {
    return config.port(scheme);
  }

  public Path dataFolder() {
    return folder.resolve("data");
  }

  /** Starts again after a stop or a kill, and waits until the broker serves. */
  public void start() throws IOException {
    launch();
    awaitStarted();
  }

  /** Starts again without waiting. */
  public void launch() throws IOException {
    if (process.isAlive()) {
      throw new IllegalStateException("The broker is still running");
    }
    process = config.spawn(folder);
  }

  public void awaitStarted() {
    process.await("the broker's start", this::isServing);
  }

  /** False for a standby, also for one that was the master earlier. */
  public boolean isServing() {
    String log = log();
    return isAlive() && log.lastIndexOf(BrokerMain.SERVING) > log.lastIndexOf(BrokerMain.STOPPED);
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public long pid() {
    return process.pid();
  }

  /** Stops cleanly, by SIGTERM. */
  public void stop() {
    process.stop();
  }

  public void kill() {
    process.kill();
  }

  public void restart() throws IOException {
    stop();
    start();
  }

  public void killAndStart() throws IOException {
    kill();
    start();
  }

  public void freeze() throws IOException {
    process.freeze();
  }

  public void thaw() throws IOException {
    process.thaw();
  }

  /** Waits for the JVM to end by itself, and returns its exit code. */
  public int awaitExit() {
    return process.awaitExit();
  }

  /** The log of the latest JVM. */
  public String log() {
    return process.log();
  }

  public void awaitLog(String text) {
    process.await("the log line \"" + text + "\"", () -> log().contains(text));
  }

  /** Connects to the running JVM, whose configuration must have JMX on. */
  @SuppressWarnings("BanJNDI") // The other end is our own child process, on loopback.
  public Jmx jmx() throws IOException {
    return new Jmx(JMXConnectorFactory.connect(BrokerMain.jmxUrl(port("jmx"))));
  }

  /** Kills the broker and deletes its folder. The logs stay. */
  @Override
  public void close() throws IOException {
    process.kill();
    Folders.delete(folder);
  }
}
