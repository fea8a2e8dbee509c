package io.amqmysql.store;

import io.amqmysql.codec.MessageCodec;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.DestinationRow;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.RejectedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Destinations that share a name, because a start once saw only part of the list and made one anew.
 * The newest keeps the name. An older queue is emptied into it, and an older topic goes on under
 * another name, from which its subscribers get what they are owed.
 */
final class Namesakes {
  private static final Logger LOG = LoggerFactory.getLogger(Namesakes.class);
  private static final long COMMIT_BYTES = 1 << 20;

  private final Destinations destinations;
  private final Map<DestinationName, Integer> newestIds = new HashMap<>();
  private final Map<DestinationName, DestinationName> olderQueues = new LinkedHashMap<>();

  Namesakes(Destinations destinations, List<DestinationRow> stored) {
    this.destinations = destinations;
    stored.stream()
        .filter(row -> !row.removed())
        .forEach(row -> newestIds.merge(row.name(), row.id(), Math::max));
  }

  DestinationRow distinct(DestinationRow row) {
    if (newestIds.getOrDefault(row.name(), 0) == row.id()) {
      return row;
    }
    var other = new DestinationName(row.name().topic(), row.name().name() + ".earlier." + row.id());
    LOG.warn(
        "{} is stored more than once. The messages under its earlier id {} are delivered too.",
        row.name(),
        row.id());
    if (!other.topic()) {
      olderQueues.put(other, row.name());
    }
    return new DestinationRow(row.id(), other, false);
  }

  void mergeQueues() throws IOException {
    for (Map.Entry<DestinationName, DestinationName> names : olderQueues.entrySet()) {
      DestinationStore older = destinations.open(names.getKey());
      try {
        move(older, destinations.open(names.getValue()));
      } catch (RejectedException e) {
        LOG.error("Messages stay in {} until the next start. {}", names.getKey(), e.getMessage());
      }
      // A prepared transaction can still hold some.
      if (!older.owesAnything()) {
        destinations.remove(older.getDestination());
      }
    }
  }

  private void move(DestinationStore from, DestinationStore to) throws IOException {
    Shared shared = destinations.shared;
    var steps = new ArrayList<Step>();
    long bytes = 0;
    Scan scan = from.browse();
    for (MessageRow row = scan.next(); row != null; row = scan.next()) {
      Message message = from.load(row);
      if (message != null) {
        Locator old = row.locator();
        steps.add(
            new Send(
                shared,
                to,
                null,
                message,
                MessageCodec.encode(message),
                old.priority(),
                Send.Mode.TRANSACTED));
        steps.add(new TransactedAck(from, from.inboxes().get(0), old, message.getMessageId()));
        bytes += old.sizeBytes();
      }
      if (bytes >= COMMIT_BYTES) {
        shared.sequencer().run(List.copyOf(steps));
        steps.clear();
        bytes = 0;
      }
    }
    shared.sequencer().run(steps);
  }
}
