/** What users name in {@code activemq.xml}. */
@NullMarked
package io.amqmysql;

import org.jspecify.annotations.NullMarked;
