package io.amqmysql.owner;

import io.amqmysql.tables.Marker;
import java.security.SecureRandom;

/** Random owner tokens. A counter would not do: a lagging replica could hand out a value twice. */
final class Tokens {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Tokens() {}

  static long next() {
    return RANDOM.nextLong(Marker.RELEASED + 1, Long.MAX_VALUE);
  }
}
