package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.Brokers;
import io.amqmysql.upstream.StoreUnderTest;
import java.util.List;
import org.apache.activemq.TestSupport.PersistenceAdapterChoice;
import org.apache.activemq.usecases.DurableSubscriptionOffline3Test;
import org.junit.Rule;
import org.junit.runners.Parameterized.Parameters;

public class MySqlDurableSubscriptionOffline3Test extends DurableSubscriptionOffline3Test {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  public MySqlDurableSubscriptionOffline3Test(PersistenceAdapterChoice unused) {
    super(unused);
  }

  /** One run, where the original has one for each stock store. */
  @Parameters(name = "MySQL")
  public static List<PersistenceAdapterChoice[]> getTestParameters() {
    return List.<PersistenceAdapterChoice[]>of(new PersistenceAdapterChoice[] {null});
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
