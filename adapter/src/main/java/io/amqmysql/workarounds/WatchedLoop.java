package io.amqmysql.workarounds;

import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A set that tells which element a loop over it has come to, and null at the loop's end. The broker
 * has no other sign that a virtual topic is through with its queues.
 */
public final class WatchedLoop<T> extends AbstractSet<T> {
  private final Set<T> elements;
  private final Consumer<@Nullable T> watcher;

  public WatchedLoop(Set<T> elements, Consumer<@Nullable T> watcher) {
    this.elements = elements;
    this.watcher = watcher;
  }

  @Override
  public int size() {
    return elements.size();
  }

  @Override
  public Iterator<T> iterator() {
    Iterator<T> rest = elements.iterator();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        if (!rest.hasNext()) {
          watcher.accept(null);
        }
        return rest.hasNext();
      }

      @Override
      public T next() {
        T next = rest.next();
        watcher.accept(next);
        return next;
      }
    };
  }
}
