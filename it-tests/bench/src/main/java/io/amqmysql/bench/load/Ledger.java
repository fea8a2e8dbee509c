package io.amqmysql.bench.load;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Numbers messages, and records which of them each queue or subscription has delivered. */
public final class Ledger {
  private final AtomicInteger numbered = new AtomicInteger();
  private final AtomicLong confirmed = new AtomicLong();
  private final Map<String, Inbox> inboxes = new ConcurrentHashMap<>();

  /** The store's and the clients' accounts differ. */
  public static final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Mismatch(String message) {
      super(message);
    }
  }

  /** The receivers that share one copy of each message. */
  final class Inbox {
    private final BitSet numbers = new BitSet();
    private final AtomicLong received = new AtomicLong();

    synchronized void record(int number) {
      if (number < 0 || number >= numbered.get()) {
        throw new Mismatch("message %d arrived but was never sent".formatted(number));
      }
      if (numbers.get(number)) {
        throw new Mismatch("message %d arrived twice".formatted(number));
      }
      numbers.set(number);
      received.incrementAndGet();
    }

    long received() {
      return received.get();
    }

    long outstanding() {
      return confirmed() - received();
    }
  }

  int nextNumber() {
    return numbered.getAndIncrement();
  }

  void confirm(int messages) {
    confirmed.addAndGet(messages);
  }

  Inbox inbox(String name) {
    return inboxes.computeIfAbsent(name, unused -> new Inbox());
  }

  List<String> inboxNames() {
    return List.copyOf(inboxes.keySet());
  }

  public long confirmed() {
    return confirmed.get();
  }

  /** Deliveries to all inboxes together. */
  public long received() {
    return inboxes.values().stream().mapToLong(Inbox::received).sum();
  }
}
