package io.amqmysql.upstream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Opcodes;

/** The test classes in ActiveMQ's test jars, by their names below its package. */
final class PublishedTests {
  private static final String FOLDER = Workspace.PACKAGE.replace('.', '/');

  /** ActiveMQ's own build leaves these out. They measure, and some never end. */
  private static final Pattern BENCHMARK = Pattern.compile("(^|\\.)(perf|load)\\.");

  /** Its build names further classes as broken, in the first list of its pom. */
  private static final Pattern BROKEN = Pattern.compile("(?s)<excludes>(.*?)</excludes>");

  private static final Pattern OTHER_STORE = Pattern.compile("(?i)/(m|multi|temp)KahaDB");

  private final NavigableMap<String, byte[]> files = new TreeMap<>();
  private final String broken;

  PublishedTests(List<Path> jars) throws IOException {
    for (Path jar : jars) {
      try (var zip = FileSystems.newFileSystem(jar);
          var entries = Files.walk(zip.getPath(""))) {
        for (Path entry : entries.filter(Files::isRegularFile).toList()) {
          files.put(entry.toString(), Files.readAllBytes(entry));
        }
      }
    }
    var list =
        BROKEN.matcher(text("META-INF/maven/org.apache.activemq/activemq-unit-tests/pom.xml"));
    broken = list.find() ? list.group(1) : "";
  }

  /** The classes with this name, with or without its package. */
  List<String> named(String name) {
    List<String> found =
        all().stream().filter(c -> ("." + Workspace.PACKAGE + c).endsWith("." + name)).toList();
    if (found.isEmpty()) {
      throw new IllegalArgumentException("ActiveMQ has no test " + name + ". See --list.");
    }
    return found;
  }

  /**
   * Of the classes that ActiveMQ itself runs, those that may use the default store, or the rest.
   */
  List<String> select(boolean onDefaultStore) {
    return all().stream()
        .filter(name -> !BENCHMARK.matcher(name).find())
        .filter(name -> !broken.contains("/" + name.replaceAll(".*\\.", "") + ".java"))
        .filter(name -> mayUseDefaultStore(FOLDER + name.replace('.', '/')) == onDefaultStore)
        .toList();
  }

  private List<String> all() {
    return files.entrySet().stream()
        .filter(file -> file.getKey().matches(FOLDER + "[^$]*Test\\.class"))
        .filter(file -> (new ClassReader(file.getValue()).getAccess() & Opcodes.ACC_ABSTRACT) == 0)
        .map(file -> file.getKey().substring(FOLDER.length()).replace(".class", ""))
        .map(path -> path.replace('/', '.'))
        .toList();
  }

  /** The nearest class that says anything about its broker's store decides. */
  private boolean mayUseDefaultStore(String testClass) {
    if (OTHER_STORE.matcher(testClass).find()) {
      return false;
    }
    boolean embedsBroker = false;
    String type = testClass;
    for (byte[] code; (code = files.get(type + ".class")) != null; ) {
      var clues = new StoreClues(this::text);
      clues.read(code);
      files.subMap(type + "$", type + "%").values().forEach(clues::read);
      if (clues.saysDefaultStore() || clues.saysOtherStore()) {
        return clues.saysDefaultStore();
      }
      embedsBroker |= clues.embedsBroker();
      type = new ClassReader(code).getSuperName();
    }
    return embedsBroker;
  }

  /** Empty if the jars have no such file. */
  private String text(String path) {
    return new String(files.getOrDefault(path, new byte[0]), ISO_8859_1);
  }
}
