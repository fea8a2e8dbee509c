package io.amqmysql.store;

import io.amqmysql.model.Change;
import io.amqmysql.model.Locator;
import io.amqmysql.model.PreparedAction;
import java.util.List;
import org.apache.activemq.command.MessageId;

/** An ack that somebody waits for. It takes effect in memory only once it has committed. */
record TransactedAck(DestinationStore store, Inbox inbox, Locator row, MessageId messageId)
    implements Step {
  /** The same for every ack of one row by one recipient. */
  record Key(int destinationId, int recipientId, long sequence) {}

  Key key() {
    return new Key(row.destinationId(), inbox.recipientId(), row.sequence());
  }

  @Override
  public PreparedAction toPrepared() {
    return new PreparedAction.Ack(store.name, inbox.recipientId(), row, messageId.toString());
  }

  @Override
  public void accept(List<Change> changes) {
    changes.add(new Change.Ack(inbox.recipientId(), row));
  }

  @Override
  public void finish(boolean committed) {
    if (committed) {
      inbox.rememberConsumed(messageId);
      store.applyAck(inbox, row);
    }
  }
}
