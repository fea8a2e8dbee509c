package io.amqmysql.cli;

/** The arguments are wrong. The message says how. */
final class UsageException extends Exception {
  private static final long serialVersionUID = 1L;

  UsageException(String message) {
    super(message);
  }
}
