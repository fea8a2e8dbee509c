/** The processes under measurement: a broker, its store and MySQL. */
@NullMarked
package io.amqmysql.bench.rig;

import org.jspecify.annotations.NullMarked;
