package io.amqmysql.model;

import java.util.Locale;

/** What the body column holds. Only {@link #TEXT} differs from the bytes that the sender made. */
public enum BodyType {
  /** True UTF-8. */
  TEXT,
  /** Text that is compressed, null, or not expressible in UTF-8. */
  PACKED_TEXT,
  MAP,
  BYTES,
  STREAM,
  OBJECT,
  OTHER,
  /** A scheduler payload that is no message, and so has no envelope. */
  OPAQUE;

  private final String label = name().toLowerCase(Locale.ROOT);

  public String label() {
    return label;
  }

  /** An unknown label reads as {@link #OPAQUE}, which no message decodes from. */
  public static BodyType ofLabel(String label) {
    for (BodyType type : values()) {
      if (type.label.equals(label)) {
        return type;
      }
    }
    return OPAQUE;
  }
}
