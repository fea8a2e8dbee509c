package io.amqmysql.operations.cli;

import io.amqmysql.support.Database;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** What must not change while a store is only read. */
final class Fingerprints {
  private Fingerprints() {}

  static Map<Path, String> of(Path folder) throws IOException {
    var files = new TreeMap<Path, String>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        try (var in = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
          in.transferTo(OutputStream.nullOutputStream());
          files.put(file, in.getChecksum().getValue() + " " + Files.getLastModifiedTime(file));
        }
      }
    }
    return files;
  }

  static List<Map<String, String>> ofStockTables(Database database) throws SQLException {
    return database.rows("CHECKSUM TABLE ACTIVEMQ_MSGS, ACTIVEMQ_ACKS, ACTIVEMQ_LOCK");
  }
}
