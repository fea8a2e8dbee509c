package io.amqmysql.codec;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stored row cannot be turned back into a message. */
public final class UnreadableException extends IOException {
  private static final long serialVersionUID = 1L;

  UnreadableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
