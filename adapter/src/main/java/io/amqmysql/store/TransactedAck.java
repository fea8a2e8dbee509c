package io.amqmysql.store;

import io.amqmysql.model.Change;
import io.amqmysql.model.Locator;
import io.amqmysql.model.PreparedAction;
import java.util.List;

/** An ack within a transaction. It takes effect in memory only once it has committed. */
record TransactedAck(DestinationStore store, Inbox inbox, Locator row, String messageId)
    implements Step {

  @Override
  public PreparedAction toPrepared() {
    return new PreparedAction.Ack(store.name, inbox.recipientId(), row, messageId);
  }

  @Override
  public void accept(List<Change> changes) {
    changes.add(new Change.Ack(inbox.recipientId(), row));
  }

  @Override
  public void finish(boolean committed) {
    if (committed) {
      store.applyAck(inbox, row);
    }
  }
}
