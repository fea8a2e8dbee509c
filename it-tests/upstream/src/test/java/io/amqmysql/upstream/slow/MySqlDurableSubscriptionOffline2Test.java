package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.Brokers;
import io.amqmysql.upstream.StoreUnderTest;
import org.apache.activemq.usecases.DurableSubscriptionOffline2Test;
import org.junit.Rule;

public class MySqlDurableSubscriptionOffline2Test extends DurableSubscriptionOffline2Test {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  public MySqlDurableSubscriptionOffline2Test(Boolean keepDurableSubsActive) {
    super(keepDurableSubsActive);
  }

  /** Replaces the original, which listens on every interface. */
  @Override
  protected void createBroker(boolean deleteAllMessages) throws Exception {
    broker =
        Brokers.forOfflineSubscribers(getName(true), keepDurableSubsActive, usePrioritySupport);
    broker.setDeleteAllMessagesOnStartup(deleteAllMessages);
    store.installIn(broker).start();
  }
}
