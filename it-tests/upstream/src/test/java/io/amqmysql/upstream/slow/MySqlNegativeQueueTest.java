package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.cursors.NegativeQueueTest;

public class MySqlNegativeQueueTest extends NegativeQueueTest {
  private final StoreUnderTest store = new StoreUnderTest();

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected void configureBroker(BrokerService broker) throws Exception {
    super.configureBroker(broker);
    store.installIn(broker);
  }
}
