package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import junit.framework.Test;
import org.apache.activemq.store.PersistenceAdapter;
import org.apache.activemq.usecases.DurableSubscriptionTestSupport;

public class MySqlDurableSubscriptionTest extends DurableSubscriptionTestSupport {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlDurableSubscriptionTest.class);
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected PersistenceAdapter createPersistenceAdapter() throws Exception {
    return store.newAdapter();
  }
}
