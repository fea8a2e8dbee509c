package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import org.apache.activemq.JmsQueueTransactionTest;
import org.apache.activemq.broker.BrokerService;

public class MySqlQueueTransactionTest extends JmsQueueTransactionTest {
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
