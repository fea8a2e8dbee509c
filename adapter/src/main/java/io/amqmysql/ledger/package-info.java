/** The committed picture of the store, from which each batch's deletes and checkpoint follow. */
@NullMarked
package io.amqmysql.ledger;

import org.jspecify.annotations.NullMarked;
