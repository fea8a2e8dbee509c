package io.amqmysql.model;

import org.jspecify.annotations.Nullable;

/**
 * The bytes from which a message is rebuilt.
 *
 * @param envelope the message without its body
 */
@SuppressWarnings("ArrayRecordComponent") // Copying bodies to make them immutable costs too much.
public record Payload(BodyType bodyType, byte[] envelope, byte @Nullable [] body) {
  public int sizeBytes() {
    return envelope.length + (body == null ? 0 : body.length);
  }
}
