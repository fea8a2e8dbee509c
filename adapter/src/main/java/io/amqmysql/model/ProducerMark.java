package io.amqmysql.model;

/**
 * Where one stored send stands in its producer's sequence.
 *
 * @param fannedOut whether it is one of several copies, made for a composite or virtual destination
 */
public record ProducerMark(
    String producerId, long sequence, int destinationId, boolean fannedOut) {}
