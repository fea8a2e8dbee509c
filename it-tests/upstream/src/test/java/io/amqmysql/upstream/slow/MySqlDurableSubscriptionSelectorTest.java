package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import java.io.IOException;
import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.store.PersistenceAdapter;
import org.apache.activemq.usecases.DurableSubscriptionSelectorTest;

public class MySqlDurableSubscriptionSelectorTest extends DurableSubscriptionSelectorTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlDurableSubscriptionSelectorTest.class);
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  public PersistenceAdapter setDefaultPersistenceAdapter(BrokerService broker) throws IOException {
    return store.installIn(broker).getPersistenceAdapter();
  }

  /** The original repeats the test for each stock store. */
  @Override
  public void initCombosForTestSubscription() {}
}
