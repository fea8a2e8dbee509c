package io.amqmysql.model;

/**
 * The checkpoint of one lane.
 *
 * @param countedThrough on a destination's own lanes: the sequence through which the checkpoints of
 *     the destination and of all its subscriptions have counted every row
 */
public record LaneRow(
    int destinationId, int recipientId, int priority, Lane lane, long countedThrough) {}
