/**
 * The tables, each with its SQL beside its parameters. The schema itself is {@code sql/schema.sql}.
 */
@NullMarked
package io.amqmysql.tables;

import org.jspecify.annotations.NullMarked;
