package io.amqmysql.upstream;

import io.amqmysql.support.ChildProcess;
import io.amqmysql.support.Folders;
import io.amqmysql.support.Project;
import java.beans.IntrospectionException;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Makes the jars and files that all the tests' JVMs share. */
final class Preparation {
  private Preparation() {}

  static void run() throws IOException, IntrospectionException {
    Folders.delete(Workspace.SCRATCH);
    for (Path folder : List.of(Workspace.WAITING, Workspace.RESULTS, Workspace.LOGS)) {
      Files.createDirectories(folder);
    }
    StandInJar.write(Workspace.STAND_IN);
    // Class data is shared only from jars.
    String classes = Project.codeOf(ClassRun.class).toString();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cf", Workspace.RUNNER.toString(), "-C", classes, ".");
    // With this file, the tests' JVMs ask no name server.
    String host = Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    Files.writeString(Workspace.HOSTS, "127.0.0.1 localhost " + host + "\n");
    for (Path jar : Workspace.testJars()) {
      Files.copy(jar, Files.createDirectories(Workspace.TEST_JARS).resolve(jar.getFileName()));
      unpackResources(jar);
    }
    makeKeyStores();
  }

  /** The test jar leaves these out. One self-signed key serves as both ends and as their trust. */
  private static void makeKeyStores() throws IOException {
    Path server = Workspace.RESOURCES.resolve("server.keystore");
    String keytool = Path.of(Project.java()).resolveSibling("keytool").toString();
    var command = new ArrayList<>(List.of(keytool, "-keystore", server.toString()));
    command.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-dname", "CN=localhost"));
    command.addAll(List.of("-storetype", "JKS", "-storepass", "password", "-keypass", "password"));
    try (var process = ChildProcess.start("keytool", command)) {
      if (process.awaitExit() != 0) {
        throw new IOException("keytool failed: " + process.log());
      }
    }
    Files.copy(server, server.resolveSibling("client.keystore"));
  }

  private static void unpackResources(Path jar) throws IOException {
    try (var zip = FileSystems.newFileSystem(jar);
        var entries = Files.walk(zip.getPath("org"))) {
      for (Path entry : entries.filter(Files::isRegularFile).toList()) {
        if (!entry.toString().endsWith(".class")) {
          Path copy = Workspace.RESOURCES.resolve(entry.toString());
          Files.createDirectories(copy.getParent());
          Files.write(copy, Files.readAllBytes(entry));
        }
      }
    }
  }
}
