package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.XARecoveryBrokerTest;

public class MySqlXaRecoveryBrokerTest extends XARecoveryBrokerTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlXaRecoveryBrokerTest.class);
  }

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
