package io.amqmysql.upstream;

import io.amqmysql.MySqlPersistenceAdapter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.broker.Locker;
import org.apache.activemq.store.SharedFileLocker;
import org.apache.activemq.util.IOHelper;

/**
 * The adapter that a test gets when it asks for KahaDB. A file in KahaDB's folder names its tables,
 * so brokers that share the folder share the store, and deleting the folder gives a new store.
 */
public class StandIn extends MySqlPersistenceAdapter {
  static final String URL_PROPERTY = "upstream.url";

  static final AtomicInteger running = new AtomicInteger();
  static final AtomicInteger starts = new AtomicInteger();
  static final AtomicInteger stores = new AtomicInteger();

  private File folder = new File(IOHelper.getDefaultDataDirectory(), "KahaDB");
  private Locker locker = new SharedFileLocker();
  private boolean started;

  /** Called by the generated classes that bear KahaDB's names. */
  public StandIn() {}

  @Override
  public void setDirectory(File directory) {
    folder = directory;
  }

  /** Tests delete this folder to empty the store, or pass it to a second broker. */
  @Override
  public File getDirectory() {
    return folder;
  }

  /** Tests tune it. It locks nothing: the store has its own lease. */
  public Locker getLocker() {
    return locker;
  }

  public void setLocker(Locker locker) {
    this.locker = locker;
  }

  /** KahaDBStore's other way to ask for an empty store. */
  public void setDeleteAllMessages(boolean delete) throws IOException {
    if (delete) {
      deleteAllMessages();
    }
  }

  @Override
  public void start() throws IOException {
    setUrl(System.getProperty(URL_PROPERTY));
    setUsername("root");
    setIgnoreKahaDb(true);
    setTablePrefix(prefixIn(folder.toPath()));
    super.start();
    note(true);
  }

  @Override
  public void stop() {
    super.stop();
    note(false);
  }

  private synchronized void note(boolean nowStarted) {
    if (started != nowStarted) {
      started = nowStarted;
      running.addAndGet(started ? 1 : -1);
      starts.addAndGet(started ? 1 : 0);
    }
  }

  private static synchronized String prefixIn(Path folder) throws IOException {
    Path file = Files.createDirectories(folder).resolve("table-prefix");
    if (!Files.exists(file)) {
      Files.writeString(file, "s" + stores.incrementAndGet() + "_");
    }
    return Files.readString(file);
  }
}
