package io.amqmysql.transfer;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A private copy of a KahaDB folder, since KahaDB writes to whatever it opens. */
final class KahaFolder implements Closeable {
  private static final String LOCK = "lock";

  private final Path original;
  private final @Nullable FileChannel lock;
  private final List<String> listing;
  private final Path copy;

  /** Opens a store on a folder. */
  interface Opener<T> {
    T open(Path folder) throws Exception;
  }

  /**
   * Refuses a folder whose lock a broker holds. A clean stop leaves no lock file to hold here.
   *
   * @param index the index file of the kind of store that is expected
   */
  KahaFolder(Path original, String index, Path scratch) throws IOException {
    if (!holdsJournal(original) || holdsOtherIndex(original, index)) {
      throw new IOException(
          original
              + " is not the folder that is needed, which holds db-N.log files and "
              + index
              + ". That is"
              + " usually data/kahadb for messages or data/localhost/scheduler for scheduled ones.");
    }
    this.original = original;
    this.lock = lock(original);
    this.listing = listing();
    this.copy = Files.createTempDirectory(scratch, "activemq-mysql-import-");
  }

  static boolean holdsJournal(Path folder) {
    String[] journals = folder.toFile().list((parent, name) -> name.matches("db-\\d+\\.log"));
    return journals != null && journals.length > 0;
  }

  /** A folder without any index will do, since KahaDB rebuilds it from the journal. */
  private static boolean holdsOtherIndex(Path folder, String index) throws IOException {
    return !Files.exists(folder.resolve(index))
        && dataFiles(folder).stream().anyMatch(file -> file.toString().endsWith(".data"));
  }

  private static @Nullable FileChannel lock(Path folder) throws IOException {
    if (!Files.exists(folder.resolve(LOCK))) {
      return null;
    }
    var channel = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.READ);
    if (channel.tryLock(0, Long.MAX_VALUE, true) == null) {
      channel.close();
      throw new RefusedException(
          "A broker is using " + folder + ". Stop it, and any standby, first.");
    }
    return channel;
  }

  /** Closes this folder if its copy cannot be opened. */
  <T> T openCopy(Consumer<String> progress, Opener<T> opener) throws Exception {
    progress.accept("Copying " + original + " to " + copy);
    try {
      copyFiles();
      return opener.open(copy);
    } catch (Exception e) {
      close();
      throw e;
    }
  }

  private void copyFiles() throws IOException {
    for (Path file : dataFiles(original)) {
      // Written rather than copied, so that a read-only original gives a writable copy.
      try (OutputStream out = Files.newOutputStream(copy.resolve(file.getFileName()))) {
        Files.copy(file, out);
      }
    }
  }

  /** Catches a broker that runs with another kind of lock, or none. */
  void requireUnchanged() throws IOException {
    if (!listing().equals(listing)) {
      throw new IOException(
          original + " changed during the import. Stop the broker that uses it, and import again.");
    }
  }

  private List<String> listing() throws IOException {
    var lines = new ArrayList<String>();
    for (Path file : dataFiles(original)) {
      lines.add(file + " " + Files.size(file) + " " + Files.getLastModifiedTime(file));
    }
    return lines;
  }

  /** Leaves out the lock file: closing it anywhere in this process would give up the lock. */
  static List<Path> dataFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.endsWith(LOCK))
          .sorted()
          .toList();
    }
  }

  static void delete(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      delete(copy);
    }
  }
}
