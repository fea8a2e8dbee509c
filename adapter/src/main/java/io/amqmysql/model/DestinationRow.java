package io.amqmysql.model;

/**
 * A stored queue or topic.
 *
 * @param removed whether it is deleted, and only waits for its messages to be swept away
 */
public record DestinationRow(int id, DestinationName name, boolean removed) {}
