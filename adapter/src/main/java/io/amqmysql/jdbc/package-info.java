/** Connections to a writable MySQL server, with deadlines, and what their errors mean. */
@NullMarked
package io.amqmysql.jdbc;

import org.jspecify.annotations.NullMarked;
