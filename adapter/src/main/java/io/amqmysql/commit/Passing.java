package io.amqmysql.commit;

import io.amqmysql.model.Change;
import io.amqmysql.model.Locator;
import io.amqmysql.model.PreparedAction;
import java.util.HashMap;
import java.util.Map;

/**
 * Decides, for the tickets of a queue in turn, which may overtake those before them. Acks may,
 * since they free the space that a send may be waiting for, but never the send of their own row.
 */
final class Passing {
  private final Map<Integer, Long> firstWaitingSequences = new HashMap<>();

  boolean allows(Ticket ticket) {
    if (!ticket.mustWait
        && !ticket.changes.isEmpty()
        && ticket.changes.stream().allMatch(this::allows)) {
      return true;
    }
    for (Change change : ticket.changes) {
      if (change instanceof Change.Add add) {
        firstWaitingSequences.putIfAbsent(add.row().destinationId(), add.row().sequence());
      }
    }
    return false;
  }

  private boolean allows(Change change) {
    if (change instanceof Change.Prepare prepare) {
      return prepare.transaction().actions().stream()
          .allMatch(action -> action instanceof PreparedAction.Ack ack && isCommitted(ack.row()));
    }
    return change instanceof Change.Sweep
        || change instanceof Change.Resolve
        || (change instanceof Change.Rewrite rewrite && isCommitted(rewrite.row()))
        || (change instanceof Change.Ack ack && isCommitted(ack.row()));
  }

  private boolean isCommitted(Locator row) {
    return row.sequence() < firstWaitingSequences.getOrDefault(row.destinationId(), Long.MAX_VALUE);
  }

  /** Whether a ticket that may pass needs room of its own, so that it can hold up the others. */
  static boolean needsRoom(Ticket ticket) {
    return ticket.changes.stream()
        .anyMatch(change -> change instanceof Change.Prepare || change instanceof Change.Rewrite);
  }
}
