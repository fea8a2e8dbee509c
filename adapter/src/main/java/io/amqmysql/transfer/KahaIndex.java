package io.amqmysql.transfer;

import static java.util.Objects.requireNonNull;

import io.amqmysql.model.RangeSet;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Iterator;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.store.kahadb.KahaDBStore;
import org.apache.activemq.store.kahadb.MessageDatabase;
import org.apache.activemq.store.kahadb.disk.index.BTreeIndex;
import org.apache.activemq.store.kahadb.disk.index.ListIndex;
import org.apache.activemq.store.kahadb.disk.util.Sequence;
import org.apache.activemq.store.kahadb.disk.util.SequenceSet;
import org.apache.activemq.util.SubscriptionKey;

/**
 * One destination's part of KahaDB's index, reached by reflection. The public way to page a
 * subscription also returns messages that it acked out of order, so it gives no exact position.
 */
final class KahaIndex {
  private final KahaDBStore store;
  private final Object stored;

  KahaIndex(KahaDBStore store, ActiveMQDestination destination)
      throws ReflectiveOperationException {
    var byKey = (Map<?, ?>) field(MessageDatabase.class, "storedDestinations").get(store);
    this.store = store;
    this.stored =
        requireNonNull(
            byKey.get((destination.isTopic() ? "1:" : "0:") + destination.getPhysicalName()));
  }

  /** The count that KahaDB shows is a statistic, which can drift. */
  long messageCount() throws ReflectiveOperationException, IOException {
    var ids = (BTreeIndex<?, ?>) field(stored.getClass(), "messageIdIndex").get(stored);
    long count = 0;
    for (Iterator<?> entries = ids.iterator(store.getPageFile().tx());
        entries.hasNext();
        entries.next()) {
      count++;
    }
    return count;
  }

  /** Tests whether the subscription has yet to ack the message with a sequence. */
  LongPredicate unacked(SubscriptionKey subscription)
      throws ReflectiveOperationException, IOException {
    @SuppressWarnings("unchecked")
    var positions =
        (ListIndex<String, SequenceSet>) field(stored.getClass(), "ackPositions").get(stored);
    SequenceSet sequences = positions.get(store.getPageFile().tx(), subscription.toString());
    // KahaDB's own set is a linked list, too slow to ask once for every message.
    var ranges = new RangeSet();
    for (Sequence range = sequences == null ? null : sequences.getHead();
        range != null;
        range = range.getNext()) {
      ranges.add(range.getFirst(), range.getLast());
    }
    return ranges::contains;
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
