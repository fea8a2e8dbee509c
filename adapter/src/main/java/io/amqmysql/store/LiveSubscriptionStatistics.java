package io.amqmysql.store;

import io.amqmysql.model.Totals;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.activemq.management.CountStatisticImpl;
import org.apache.activemq.management.SizeStatisticImpl;
import org.apache.activemq.store.MessageStoreSubscriptionStatistics;

/** What a topic's subscriptions are owed, read anew at each question. */
final class LiveSubscriptionStatistics extends MessageStoreSubscriptionStatistics {
  private final Function<Predicate<String>, Totals> totalsOfKeys;

  /** The function adds up the subscriptions whose key it is given a test for. */
  LiveSubscriptionStatistics(Function<Predicate<String>, Totals> totalsOfKeys) {
    super(true);
    this.totalsOfKeys = totalsOfKeys;
  }

  @Override
  public CountStatisticImpl getMessageCount() {
    return of(key -> true).getMessageCount();
  }

  @Override
  public SizeStatisticImpl getMessageSize() {
    return of(key -> true).getMessageSize();
  }

  @Override
  public CountStatisticImpl getMessageCount(String subscriptionKey) {
    return of(subscriptionKey::equals).getMessageCount();
  }

  @Override
  public SizeStatisticImpl getMessageSize(String subscriptionKey) {
    return of(subscriptionKey::equals).getMessageSize();
  }

  private LiveStatistics of(Predicate<String> keys) {
    return new LiveStatistics(() -> totalsOfKeys.apply(keys));
  }
}
