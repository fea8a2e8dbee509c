package io.amqmysql.upstream;

import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.cursors.StoreQueueCursorNoDuplicateTest;

public class MySqlQueueCursorNoDuplicateTest extends StoreQueueCursorNoDuplicateTest {
  private final StoreUnderTest store = new StoreUnderTest();

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected BrokerService createBroker() throws Exception {
    return store.installIn(super.createBroker());
  }
}
