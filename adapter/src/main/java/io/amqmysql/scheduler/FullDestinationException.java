package io.amqmysql.scheduler;

import java.io.IOException;
import java.util.function.BooleanSupplier;

/** A job was not sent, since flow control holds back its destination's producers. */
final class FullDestinationException extends IOException {
  private static final long serialVersionUID = 1;

  /** Cheap enough to poll. */
  final transient BooleanSupplier hasRoom;

  FullDestinationException(String destination, BooleanSupplier hasRoom) {
    super(destination);
    this.hasRoom = hasRoom;
  }
}
