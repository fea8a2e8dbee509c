package io.amqmysql.model;

/**
 * Where one stored send stands in its producer's sequence.
 *
 * @param destinationId where it is stored, or {@link Receipts#EVERYWHERE}
 * @param wholeSince the producer's sends from this one up to the marked one are all over
 */
public record ProducerMark(String producerId, long sequence, int destinationId, long wholeSince) {}
