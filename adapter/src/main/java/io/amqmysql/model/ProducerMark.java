package io.amqmysql.model;

/**
 * Where one stored send stands in its producer's sequence.
 *
 * @param destinationId where it is stored, or {@link #SCHEDULER}
 */
public record ProducerMark(String producerId, long sequence, int destinationId) {
  public static final int SCHEDULER = 0;
}
