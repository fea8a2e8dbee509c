/** The benchmark's command line. */
@NullMarked
package io.amqmysql.bench;

import org.jspecify.annotations.NullMarked;
