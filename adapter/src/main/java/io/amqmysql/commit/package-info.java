/** The group commit: one ordered stream of changes, written in batches that grow with the load. */
@NullMarked
package io.amqmysql.commit;

import org.jspecify.annotations.NullMarked;
