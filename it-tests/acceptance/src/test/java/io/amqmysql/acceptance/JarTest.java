package io.amqmysql.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Project;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class JarTest {
  private static final Map<String, byte[]> FILES = new HashMap<>();

  @BeforeAll
  static void readJar() throws IOException {
    try (var jar = new JarFile(Project.adapterJar().toFile())) {
      for (var entry : jar.stream().filter(entry -> !entry.isDirectory()).toList()) {
        FILES.put(entry.getName(), jar.getInputStream(entry).readAllBytes());
      }
    }
  }

  @Test
  void noClassNamesAJmsTypeSinceTheirPackageDiffersBetween5And6() {
    assertThat(classes())
        .filteredOn(
            name -> {
              String bytes = new String(FILES.get(name), ISO_8859_1);
              return Stream.of("jakarta/jms", "javax/jms", "jakarta.jms", "javax.jms")
                  .anyMatch(bytes::contains);
            })
        .isEmpty();
  }

  @Test
  void noLibraryIsBundled() {
    assertThat(classes()).allMatch(name -> name.startsWith("io/amqmysql/"));
    assertThat(FILES.keySet()).noneMatch(name -> name.endsWith(".jar"));
  }

  @Test
  void theSchemaIsTheOneInTheSqlFolder() {
    assertThat(Project.file("sql/schema.sql"))
        .hasBinaryContent(FILES.get("io/amqmysql/sql/schema.sql"));
  }

  private static List<String> classes() {
    var classes = FILES.keySet().stream().filter(name -> name.endsWith(".class")).toList();
    assertThat(classes).contains("io/amqmysql/MySqlPersistenceAdapter.class");
    return classes;
  }
}
