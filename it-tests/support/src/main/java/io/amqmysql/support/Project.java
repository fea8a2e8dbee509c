package io.amqmysql.support;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Finds the files of this checkout and of its build. */
public final class Project {
  private Project() {}

  /** A file or folder, given from the top of the checkout. */
  public static Path file(String path) {
    Path folder = codeOf(Project.class);
    while (!Files.isDirectory(folder.resolve("it-tests"))) {
      folder = requireNonNull(folder.getParent(), "The support classes must run inside a checkout");
    }
    return folder.resolve(path);
  }

  /** The jar that users copy into ActiveMQ's lib folder. */
  public static Path adapterJar() {
    return file("adapter/target/activemq-mysql-store-" + property("version") + ".jar");
  }

  /** The jar or folder that a class was loaded from. */
  public static Path codeOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /** The running JDK's launcher. */
  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  static String property(String name) {
    try (var stream = Project.class.getResourceAsStream("build.properties")) {
      var properties = new Properties();
      properties.load(stream);
      return requireNonNull(properties.getProperty(name), name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
