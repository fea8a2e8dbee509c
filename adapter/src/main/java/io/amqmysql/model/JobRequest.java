package io.amqmysql.model;

import org.jspecify.annotations.Nullable;

/** A message to deliver later, not yet given a due time. */
public record JobRequest(
    String scheduler,
    String jobId,
    Schedule schedule,
    @Nullable DestinationName destination,
    Content content) {}
