/** Moves a whole store into MySQL or out of it, and keeps a broker off a move that is not done. */
@NullMarked
package io.amqmysql.transfer;

import org.jspecify.annotations.NullMarked;
