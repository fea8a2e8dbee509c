/** The broker's scheduler, with its jobs in MySQL. */
@NullMarked
package io.amqmysql.scheduler;

import org.jspecify.annotations.NullMarked;
