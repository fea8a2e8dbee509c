package io.amqmysql.model;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The store commits nothing any more, because it was stopped or deposed. A change that was in
 * flight may or may not be stored, so its sender must be told neither.
 */
public final class HaltedException extends IOException {
  private static final long serialVersionUID = 1L;

  private final boolean needsRestart;

  private HaltedException(String message, boolean needsRestart, @Nullable Throwable cause) {
    super(message, cause);
    this.needsRestart = needsRestart;
  }

  public static HaltedException stopped(@Nullable Throwable cause) {
    return new HaltedException("The MySQL store is stopped.", false, cause);
  }

  /** What the broker has in memory no longer describes what is stored. */
  public static HaltedException outdated(String reason, @Nullable Throwable cause) {
    return new HaltedException(reason, true, cause);
  }

  public boolean needsRestart() {
    return needsRestart;
  }
}
