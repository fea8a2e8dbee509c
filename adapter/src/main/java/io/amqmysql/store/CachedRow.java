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

  /** Known for rows that were sent to this broker, and for some that were read back. */
  @Nullable MessageId messageId;

  int hops;

  CachedRow(MessageRow row, State state, @Nullable Message sent) {
    this.row = row;
    this.state = state;
    if (sent != null) {
      identify(sent);
    }
  }

  void identify(Message message) {
    messageId = message.getMessageId();
    hops = Resends.hopsOf(message);
  }

  Locator locator() {
    return row.locator();
  }
}
