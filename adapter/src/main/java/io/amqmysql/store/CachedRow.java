package io.amqmysql.store;

import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/** A message row in memory. Guarded by the store's lock. */
final class CachedRow {
  enum State {
    /** Deliverable before its commit. */
    WAITING,
    /** Part of a transaction, and not deliverable before its commit. */
    HIDDEN,
    COMMITTED
  }

  MessageRow row;
  State state;

  /** Known for rows that were sent to this broker, not for those read back. */
  final @Nullable MessageId messageId;

  final int hops;

  CachedRow(MessageRow row, State state, @Nullable Message sent) {
    this.row = row;
    this.state = state;
    this.messageId = sent == null ? null : sent.getMessageId();
    this.hops = sent == null ? 0 : Resends.hopsOf(sent);
  }

  Locator locator() {
    return row.locator();
  }
}
