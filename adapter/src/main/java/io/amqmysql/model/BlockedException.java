package io.amqmysql.model;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The server answers, but cannot take some changes for now. None of them is stored. */
public final class BlockedException extends IOException {
  private static final long serialVersionUID = 1L;

  /** What is known of the error. */
  public enum Reason {
    /** Less may fit. */
    FULL,
    /** A lock, a missing right or the like, which any such change meets. */
    ENVIRONMENT,
    /** It may yet turn out to belong to one of the changes. */
    UNKNOWN
  }

  private final Reason reason;

  public BlockedException(String message, Reason reason, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
