package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import java.io.IOException;
import java.util.Arrays;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Checks the broker's verdict that a row is a duplicate: that takes a second row of its message.
 */
final class Twins {
  private Twins() {}

  /**
   * Whether the broker discards a message because its cursor has seen the id before. The ack that
   * reaches the store has lost its cause, and looks like the one for a corrupt message.
   */
  static boolean isVerdict(@Nullable MessageAck ack) {
    return ack != null
        && ack.isPoisonAck()
        && ack.getConsumerId() == null
        && Callers.include("duplicateFromStore");
  }

  /** Whether another row of the same message is owed, or was consumed. */
  static boolean exist(DestinationStore store, Inbox inbox, Locator row, MessageId id)
      throws IOException {
    synchronized (store.shared.lock()) {
      if (inbox.hasConsumed(id)) {
        return true;
      }
    }
    // A cursor that keeps locators gets rows in order, so the twin that it has seen is an earlier
    // one.
    long before = id.getEntryLocator() instanceof Locator ? row.sequence() : Long.MAX_VALUE;
    var position = new long[Backlog.PRIORITIES];
    Arrays.setAll(position, priority -> priority == row.priority() ? 0 : Long.MAX_VALUE);
    Scan scan = new Scan(store.shared, inbox, position, false, 1).before(() -> before);
    for (MessageRow other = scan.next(); other != null; other = scan.next()) {
      Message twin = other.locator().sequence() == row.sequence() ? null : store.load(other);
      if (twin != null && twin.getMessageId().equals(id)) {
        Message own = store.load(store.rowOf(row));
        return own == null
            || !store
                .shared
                .bridges()
                .mayHaveReturned(store.getDestination(), Resends.hopsOf(own), Resends.hopsOf(twin));
      }
    }
    return false;
  }
}
