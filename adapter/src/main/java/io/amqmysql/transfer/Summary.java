package io.amqmysql.transfer;

/**
 * What a transfer carried over, and what it left out.
 *
 * @param unwanted topic messages that no subscription still had to get
 * @param repeated second copies of a message in one destination, which a broker would discard
 * @param present messages that the store held before
 */
public record Summary(
    long destinations,
    long subscriptions,
    long messages,
    long transactions,
    long scheduled,
    long unwanted,
    long repeated,
    long present) {}
