package io.amqmysql.model;

import java.util.Set;

/**
 * A producer's last stored send.
 *
 * @param slot its row, which passes to a newer producer once the table is full
 * @param recency grows with every update, across all producers
 * @param reached the destinations that have the send
 */
public record ProducerRow(
    int slot, long recency, String producerId, long sequence, Set<Integer> reached) {}
