package io.amqmysql.upstream;

import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.BrokerTest;

public class MySqlBrokerTest extends BrokerTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlBrokerTest.class);
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected BrokerService createBroker() throws Exception {
    return store.installIn(new BrokerService());
  }
}
