/** The store's JMX bean. */
@NullMarked
package io.amqmysql.monitor;

import org.jspecify.annotations.NullMarked;
