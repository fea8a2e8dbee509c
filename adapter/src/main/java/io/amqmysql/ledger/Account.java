package io.amqmysql.ledger;

import io.amqmysql.model.Backlog;
import org.jspecify.annotations.Nullable;

/** One recipient's backlog as committed, and how far its checkpoint lags. */
final class Account {
  final DestinationAccounts destination;
  Backlog backlog;

  /** An unsubscribed account gets no new messages, and keeps its old ones until they are swept. */
  boolean closed;

  /** One bit for each priority whose lane differs from its checkpoint. */
  int unwritten;

  /** The backlog before the open draft first changed it. */
  @Nullable Backlog beforeDraft;

  Account(DestinationAccounts destination, Backlog backlog) {
    this.destination = destination;
    this.backlog = backlog;
  }

  int recipientId() {
    return backlog.recipient().id();
  }
}
