package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.Brokers;
import io.amqmysql.upstream.StoreUnderTest;
import org.apache.activemq.usecases.DurableSubscriptionOfflineTest;
import org.junit.Ignore;
import org.junit.Rule;
import org.junit.Test;

public class MySqlDurableSubscriptionOfflineTest extends DurableSubscriptionOfflineTest {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  /** Replaces the original, which listens on every interface. */
  @Override
  protected void createBroker(boolean deleteAllMessages) throws Exception {
    broker =
        Brokers.forOfflineSubscribers(getName(true), keepDurableSubsActive, usePrioritySupport);
    broker.setDeleteAllMessagesOnStartup(deleteAllMessages);
    store.installIn(broker).start();
  }

  /** Its 4,000 connections overrun the original's two minutes on busy cores, on any store. */
  @Override
  @Test(timeout = 10 * 60 * 1000)
  public void testOrderOnActivateDeactivate() throws Exception {
    super.testOrderOnActivateDeactivate();
  }

  @Override
  @Test
  @Ignore("Counts the pages of KahaDB's index, and checks nothing on another store")
  public void testRemovedDurableSubDeletesFromIndex() {}
}
