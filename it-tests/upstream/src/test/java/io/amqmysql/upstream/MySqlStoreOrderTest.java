package io.amqmysql.upstream;

import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.store.StoreOrderTest;
import org.junit.Rule;

public class MySqlStoreOrderTest extends StoreOrderTest {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  @Override
  protected void setPersistentAdapter(BrokerService broker) throws Exception {
    store.installIn(broker);
  }
}
