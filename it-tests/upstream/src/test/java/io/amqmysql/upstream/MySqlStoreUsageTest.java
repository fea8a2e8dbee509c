package io.amqmysql.upstream;

import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.usage.StoreUsageTest;

public class MySqlStoreUsageTest extends StoreUsageTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlStoreUsageTest.class);
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  /** Replaces the original, which opens KahaDB to empty it. The limit is the original's. */
  @Override
  protected BrokerService createBroker() throws Exception {
    var limited = store.installIn(new BrokerService());
    limited.addConnector(bindAddress);
    limited.getSystemUsage().getStoreUsage().setLimit(38 * 1024);
    return limited;
  }
}
