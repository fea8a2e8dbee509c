/** The command line: its arguments, its commands and what they print. */
@NullMarked
package io.amqmysql.cli;

import org.jspecify.annotations.NullMarked;
