/** Clients that load a broker, account for each message and measure rates. */
@NullMarked
package io.amqmysql.bench.load;

import org.jspecify.annotations.NullMarked;
