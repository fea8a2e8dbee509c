/** The stores that the broker talks to: queues, topics and transactions. They know no SQL. */
@NullMarked
package io.amqmysql.store;

import org.jspecify.annotations.NullMarked;
