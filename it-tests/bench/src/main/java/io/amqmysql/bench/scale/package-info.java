/** Scenarios that show how this store's costs grow with size and time. */
@NullMarked
package io.amqmysql.bench.scale;

import org.jspecify.annotations.NullMarked;
