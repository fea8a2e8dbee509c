/** Becoming the store's one writer, and staying it through outages and failovers. */
@NullMarked
package io.amqmysql.owner;

import org.jspecify.annotations.NullMarked;
