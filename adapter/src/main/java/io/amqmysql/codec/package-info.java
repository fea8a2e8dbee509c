/** Turns ActiveMQ's messages into rows that people can read, and back without loss. */
@NullMarked
package io.amqmysql.codec;

import org.jspecify.annotations.NullMarked;
