package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.Brokers;
import io.amqmysql.upstream.StoreUnderTest;
import java.util.List;
import org.apache.activemq.usecases.DurableSubscriptionOffline1Test;
import org.junit.Rule;
import org.junit.runners.Parameterized.Parameters;

public class MySqlDurableSubscriptionOffline1Test extends DurableSubscriptionOffline1Test {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  public MySqlDurableSubscriptionOffline1Test(Boolean prioritized) {
    super(null, prioritized);
  }

  @Parameters(name = "prioritized-{0}")
  public static List<Object[]> getTestParameters() {
    return List.of(new Object[] {false}, new Object[] {true});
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
