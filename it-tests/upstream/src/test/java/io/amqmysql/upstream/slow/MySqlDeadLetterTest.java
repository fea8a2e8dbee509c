package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.policy.DeadLetterTest;

public class MySqlDeadLetterTest extends DeadLetterTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlDeadLetterTest.class);
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected BrokerService createBroker() throws Exception {
    return store.installIn(super.createBroker());
  }
}
