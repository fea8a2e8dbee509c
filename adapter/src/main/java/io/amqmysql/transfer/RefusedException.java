package io.amqmysql.transfer;

import java.io.IOException;

/** A transfer did not begin, because it would be unsafe. Nothing stored was changed. */
public final class RefusedException extends IOException {
  private static final long serialVersionUID = 1L;

  public RefusedException(String message) {
    super(message);
  }
}
