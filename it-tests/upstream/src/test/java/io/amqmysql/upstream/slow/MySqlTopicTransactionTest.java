package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import org.apache.activemq.JmsTopicTransactionTest;
import org.apache.activemq.broker.BrokerService;

public class MySqlTopicTransactionTest extends JmsTopicTransactionTest {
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
