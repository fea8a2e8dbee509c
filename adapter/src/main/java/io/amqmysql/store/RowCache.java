package io.amqmysql.store;

import io.amqmysql.model.Backlog;
import io.amqmysql.model.Locator;
import io.amqmysql.model.MessageRow;
import io.amqmysql.model.Payload;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Recent sends and pages read ahead, for all destinations together and bounded in bytes. A row that
 * is not yet committed is never evicted, so a row that is not here is in the database or nowhere.
 * Guarded by the store's lock.
 */
final class RowCache {
  private static final int ENTRY_OVERHEAD_BYTES = 384;

  private final long capacityBytes = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);
  private final Map<Integer, Rows> byDestination = new HashMap<>();
  private final Set<CachedRow> evictableOldestFirst = new LinkedHashSet<>();
  private long evictableBytes;

  private static final class Rows {
    final List<NavigableMap<Long, CachedRow>> byPriority =
        Stream.<NavigableMap<Long, CachedRow>>generate(TreeMap::new)
            .limit(Backlog.PRIORITIES)
            .toList();
    final Map<MessageId, CachedRow> byMessageId = new HashMap<>();
  }

  /** Does nothing if the row is here already. */
  void add(CachedRow cached) {
    Locator row = cached.locator();
    Rows rows = rowsOf(row.destinationId());
    if (rows.byPriority.get(row.priority()).putIfAbsent(row.sequence(), cached) == null) {
      if (cached.messageId != null) {
        rows.byMessageId.put(cached.messageId, cached);
      }
      if (cached.state == CachedRow.State.COMMITTED) {
        makeEvictable(cached);
      }
    }
  }

  void identify(Locator row, Message message) {
    CachedRow cached = find(row);
    if (cached != null && cached.messageId == null) {
      cached.identify(message);
      rowsOf(row.destinationId()).byMessageId.put(message.getMessageId(), cached);
    }
  }

  void markCommitted(CachedRow cached) {
    cached.state = CachedRow.State.COMMITTED;
    if (find(cached.locator()) != null) {
      makeEvictable(cached);
    }
  }

  private void makeEvictable(CachedRow cached) {
    evictableOldestFirst.add(cached);
    evictableBytes += weight(cached);
    while (evictableBytes > capacityBytes) {
      remove(evictableOldestFirst.iterator().next().locator());
    }
  }

  void replacePayload(Locator row, Payload payload) {
    CachedRow cached = find(row);
    if (cached != null && cached.row.payload() != null) {
      cached.row = new MessageRow(cached.locator(), cached.row.expiresMillis(), payload);
    }
  }

  void remove(Locator row) {
    Rows rows = byDestination.get(row.destinationId());
    if (rows == null) {
      return;
    }
    CachedRow cached = rows.byPriority.get(row.priority()).remove(row.sequence());
    if (cached != null) {
      rows.byMessageId.remove(cached.messageId, cached);
      evictableBytes -= evictableOldestFirst.remove(cached) ? weight(cached) : 0;
    }
  }

  void removeDestination(int destinationId) {
    for (NavigableMap<Long, CachedRow> lane : rowsOf(destinationId).byPriority) {
      List.copyOf(lane.values()).forEach(cached -> remove(cached.locator()));
    }
    byDestination.remove(destinationId);
  }

  @Nullable CachedRow find(Locator row) {
    Rows rows = byDestination.get(row.destinationId());
    return rows == null ? null : rows.byPriority.get(row.priority()).get(row.sequence());
  }

  @Nullable CachedRow find(int destinationId, MessageId messageId) {
    return rowsOf(destinationId).byMessageId.get(messageId);
  }

  Collection<CachedRow> after(int destinationId, int priority, long sequence) {
    return rowsOf(destinationId).byPriority.get(priority).tailMap(sequence, false).values();
  }

  private Rows rowsOf(int destinationId) {
    return byDestination.computeIfAbsent(destinationId, id -> new Rows());
  }

  private static long weight(CachedRow cached) {
    return ENTRY_OVERHEAD_BYTES
        + (cached.row.payload() == null ? 0L : cached.locator().sizeBytes());
  }
}
