package io.amqmysql.transfer;

import static java.util.Objects.requireNonNull;

import io.amqmysql.codec.Selector;
import io.amqmysql.model.Content;
import io.amqmysql.model.JobRow;
import io.amqmysql.transfer.Tally.Kind;
import io.amqmysql.transfer.Tally.Series;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.util.SubscriptionKey;

/**
 * One pass over some sources: hands on what is still wanted, keeps the tally, and shows progress.
 */
final class Relay implements Sink {
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Sink target;
  private final String activity;
  private final Consumer<String> progress;
  private final Tally tally = new Tally();
  private final Map<ActiveMQDestination, Map<SubscriptionKey, Selector>> selectors =
      new HashMap<>();
  private final Set<XATransactionId> transactions = new HashSet<>();
  private long expected;
  private long read;
  private long unwanted;
  private long repeated;
  private long reportedNanos;

  private Relay(Sink target, String activity, Consumer<String> progress) {
    this.target = target;
    this.activity = activity;
    this.progress = progress;
  }

  static Relay copy(List<? extends Source> sources, Sink target, Consumer<String> progress)
      throws Exception {
    return new Relay(target, "Copying", progress).read(sources);
  }

  /** Reads back all that was written, and throws unless it is what was read. */
  Summary verify(List<? extends Source> written) throws Exception {
    tally.requireSameIn(new Relay(NOWHERE, "Verifying", progress).read(written).tally);
    return new Summary(
        tally.count(Kind.DESTINATION),
        tally.count(Kind.SUBSCRIPTION),
        read - unwanted - repeated,
        transactions.size(),
        tally.count(Kind.SCHEDULED),
        unwanted,
        repeated);
  }

  private Relay read(List<? extends Source> sources) throws Exception {
    for (Source source : sources) {
      expected += source.messageCount();
    }
    report();
    for (Source source : sources) {
      source.readInto(this);
    }
    for (Source source : sources) {
      source.requireUnchanged();
    }
    if (read != expected) {
      throw new IOException(
          "%s counts %d messages, but %d could be read from it."
              .formatted(sources.get(0).description(), expected, read));
    }
    report();
    return this;
  }

  private void report() {
    reportedNanos = System.nanoTime();
    progress.accept(
        String.format(
            Locale.ROOT,
            "%s: %,d of %,d messages, %,d scheduled",
            activity,
            read,
            expected,
            tally.count(Kind.SCHEDULED)));
  }

  private void reportNowAndThen() {
    if (System.nanoTime() - reportedNanos > PROGRESS_NANOS) {
      report();
    }
  }

  @Override
  public void destination(ActiveMQDestination destination, List<SubscriptionInfo> subscriptions)
      throws Exception {
    tally.add(new Series(Kind.DESTINATION, destination, null, 0), 0);
    var bySubscription = new HashMap<SubscriptionKey, Selector>();
    for (SubscriptionInfo info : subscriptions) {
      var key = new SubscriptionKey(info);
      bySubscription.put(key, new Selector(info.getSelector()));
      tally.add(
          new Series(Kind.SUBSCRIPTION, destination, key, 0),
          Objects.hash(info.getSelector(), info.isNoLocal(), info.getSubscribedDestination()));
    }
    selectors.put(destination, bySubscription);
    target.destination(destination, subscriptions);
  }

  @Override
  public boolean message(ActiveMQDestination destination, Message message, List<Claim> claims)
      throws Exception {
    reportNowAndThen();
    read++;
    if (!selectors.containsKey(destination)) {
      destination(destination, List.of()); // The stock tables know a queue only by its messages.
    }
    // The stock stores leave it to the broker to skip what a selector misses.
    Map<SubscriptionKey, Selector> ofTopic = requireNonNull(selectors.get(destination));
    List<Claim> wanted =
        claims.stream()
            .filter(
                claim ->
                    claim.subscription() == null
                        || requireNonNull(ofTopic.get(claim.subscription()))
                            .accepts(message.copy()))
            .toList();
    if (wanted.isEmpty()) {
      unwanted++;
      return true;
    }
    long checksum = Tally.checksum(message);
    if (!target.message(destination, message, wanted)) {
      repeated++;
      return false;
    }
    for (Claim claim : wanted) {
      tally.add(
          new Series(Kind.MESSAGES, destination, claim.subscription(), message.getPriority()),
          checksum);
      if (claim.ackedBy() != null) {
        transactions.add(claim.ackedBy());
        tally.add(
            new Series(Kind.PREPARED_ACKS, destination, claim, message.getPriority()), checksum);
      }
    }
    return true;
  }

  @Override
  public void preparedSend(XATransactionId xid, ActiveMQDestination destination, Message message)
      throws Exception {
    transactions.add(xid);
    tally.add(new Series(Kind.PREPARED_SENDS, destination, xid, 0), Tally.checksum(message));
    target.preparedSend(xid, destination, message);
  }

  @Override
  public void job(JobRow job, Content content) throws Exception {
    reportNowAndThen();
    tally.add(
        new Series(Kind.SCHEDULED, null, null, 0),
        Objects.hash(
            job.jobId(),
            job.dueMillis(),
            job.schedule(),
            Arrays.hashCode(content.payload().body())));
    target.job(job, content);
  }
}
