package io.amqmysql.differential.run;

import java.nio.file.Path;
import java.util.Locale;

/** The store that a story runs on. */
public enum Side {
  KAHADB,
  MYSQL;

  /** The steps, the deliveries and the brokers' log, in one file. */
  public Path log(Path folder) {
    return folder.resolve(name().toLowerCase(Locale.ROOT) + ".log");
  }
}
