/** The workloads that compare stores, and their table and chart. */
@NullMarked
package io.amqmysql.bench.table;

import org.jspecify.annotations.NullMarked;
