/** Values that every layer shares. Nothing here knows ActiveMQ or JDBC. */
@NullMarked
package io.amqmysql.model;

import org.jspecify.annotations.NullMarked;
