package io.amqmysql.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** A process that can be signalled, logs to a file under target/logs, and dies with this JVM. */
public final class ChildProcess implements AutoCloseable {
  // Our end of the child's standard input closes however this JVM ends, SIGKILL included.
  private static final String DIE_WITH_PARENT =
      """
      exec 3<&0
      ({ read -r -u 3; kill -KILL $(pgrep -P $$) $$; } &>/dev/null &)
      exec "$@" </dev/null 3<&-
      """;

  private final Process process;
  private final Path logFile;

  private ChildProcess(Process process, Path logFile) {
    this.process = process;
    this.logFile = logFile;
  }

  public static ChildProcess start(String name, List<String> command) throws IOException {
    return start(name, command, Map.of());
  }

  public static ChildProcess start(
      String name, List<String> command, Map<String, String> environment) throws IOException {
    Path logs = Files.createDirectories(Project.file("target/logs"));
    Path logFile = Files.createTempFile(logs, name + "-", ".log");
    var builder = new ProcessBuilder("bash", "-c", DIE_WITH_PARENT, name);
    builder.command().addAll(command);
    builder.environment().putAll(environment);
    builder.redirectErrorStream(true).redirectOutput(logFile.toFile());
    return new ChildProcess(builder.start(), logFile);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** All that the process has written, to either stream. */
  public String log() {
    try {
      return new String(Files.readAllBytes(logFile), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the condition, and fails with the log if the process ends first. */
  public void await(String what, Callable<Boolean> condition) {
    Wait.until(
        what + " (see " + logFile + ")",
        () -> {
          boolean wasAlive = isAlive();
          boolean reached = condition.call();
          if (!reached && !wasAlive) {
            throw new IllegalStateException("The process ended before " + what + ":\n" + log());
          }
          return reached;
        });
  }

  /** Waits for the process to end, and returns its exit code. */
  public int awaitExit() {
    Wait.until("the end of the process (see " + logFile + ")", () -> !isAlive());
    return process.exitValue();
  }

  /** Sends SIGTERM and waits. */
  public void stop() {
    process.toHandle().destroy(); // Process.destroy would also close the standard input.
    awaitExit();
  }

  /** Sends SIGKILL, to its children too, and waits. */
  public void kill() {
    if (!isAlive()) {
      return;
    }
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  /** Sends SIGSTOP. */
  public void freeze() throws IOException {
    signal("STOP");
  }

  /** Sends SIGCONT. */
  public void thaw() throws IOException {
    signal("CONT");
  }

  private void signal(String name) throws IOException {
    var kill = new ProcessBuilder("bash", "-c", "kill -" + name + " " + pid()).start();
    if (kill.onExit().join().exitValue() != 0) {
      throw new IOException("Could not send SIG" + name + " to process " + pid());
    }
  }

  @Override
  public void close() {
    kill();
  }
}
