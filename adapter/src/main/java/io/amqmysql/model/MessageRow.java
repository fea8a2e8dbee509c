package io.amqmysql.model;

import org.jspecify.annotations.Nullable;

/**
 * A message row as it is read.
 *
 * @param payload null where the row was too large to come with its page
 */
public record MessageRow(Locator locator, long expiresMillis, @Nullable Payload payload) {}
