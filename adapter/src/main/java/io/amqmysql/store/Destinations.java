package io.amqmysql.store;

import io.amqmysql.codec.Names;
import io.amqmysql.model.Backlog;
import io.amqmysql.model.Change;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.DestinationRow;
import io.amqmysql.model.Recipient;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.store.MessageStore;
import org.apache.activemq.store.TopicMessageStore;
import org.jspecify.annotations.Nullable;

/** The stores of all queues and topics. A destination has one store for as long as it exists. */
public final class Destinations {
  final Shared shared;
  private final Map<DestinationName, DestinationStore> stores = new ConcurrentHashMap<>();

  /** Held across a commit, so that nobody gets a store before its destination is stored. */
  private final Object changing = new Object();

  Destinations(Shared shared) {
    this.shared = shared;
  }

  public Set<ActiveMQDestination> all() {
    return stores.values().stream()
        .map(DestinationStore::getDestination)
        .collect(Collectors.toSet());
  }

  public MessageStore queue(ActiveMQQueue queue) throws IOException {
    return open(Names.of(queue));
  }

  public TopicMessageStore topic(ActiveMQTopic topic) throws IOException {
    return (TopicMessageStore) open(Names.of(topic));
  }

  /** The broker has let go of the destination by now, so a refusal is waited out. */
  public void remove(ActiveMQDestination destination) throws IOException {
    DestinationStore store = stores.get(Names.of(destination));
    if (store != null) {
      shared.sequencer().insist(() -> store.removal.run(() -> stores.remove(store.name, store)));
    }
  }

  @Nullable DestinationStore find(DestinationName name) {
    return stores.get(name);
  }

  /** The name is only the quick way, since one of two namesakes goes by another. */
  @Nullable DestinationStore find(DestinationName name, int id) {
    return Stream.concat(Stream.ofNullable(stores.get(name)), stores.values().stream())
        .filter(store -> store.id() == id)
        .findFirst()
        .orElse(null);
  }

  List<TopicStore> topics() {
    return stores.values().stream()
        .filter(TopicStore.class::isInstance)
        .map(TopicStore.class::cast)
        .toList();
  }

  DestinationStore open(DestinationName name) throws IOException {
    DestinationStore store = stores.get(name);
    return store != null ? store : create(name);
  }

  private DestinationStore create(DestinationName name) throws IOException {
    Names.requireStorable("destination name", name.name());
    synchronized (changing) {
      DestinationStore store = stores.get(name);
      if (store != null) {
        return store;
      }
      var row = new DestinationRow(shared.lastId().incrementAndGet(), name, false);
      shared.sequencer().run(List.of(Step.of(new Change.CreateDestination(row))));
      return restore(row, new Backlog(Recipient.DESTINATION));
    }
  }

  DestinationStore restore(DestinationRow row, Backlog rows) {
    DestinationStore store =
        row.name().topic()
            ? new TopicStore(this, row.id(), row.name(), rows)
            : new QueueStore(this, row.id(), row.name(), rows);
    stores.put(row.name(), store);
    return store;
  }
}
