package io.amqmysql.model;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** MySQL refused some changes for good, and none of them is stored. The store goes on. */
public final class RejectedException extends IOException {
  private static final long serialVersionUID = 1L;

  public static RejectedException because(String error, @Nullable Throwable cause) {
    return new RejectedException(
        "MySQL refused the change, and nothing of it was stored: " + error, cause);
  }

  public RejectedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
