package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import io.amqmysql.upstream.Suites;
import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.XARecoveryBrokerTest;

public class MySqlXaRecoveryBrokerTest extends XARecoveryBrokerTest {
  private final StoreUnderTest store = new StoreUnderTest();

  /** This one takes the stand-in for KahaDB, and asks for its JMX bean. */
  public static Test suite() {
    return Suites.only(suite(MySqlXaRecoveryBrokerTest.class), "testPreparedJmxView");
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
