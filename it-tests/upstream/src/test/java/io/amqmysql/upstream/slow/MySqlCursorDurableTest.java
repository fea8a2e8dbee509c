package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.cursors.CursorDurableTest;

public class MySqlCursorDurableTest extends CursorDurableTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlCursorDurableTest.class);
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected void configureBroker(BrokerService broker) throws Exception {
    bindAddress = "vm://localhost"; // The original takes a fixed port.
    super.configureBroker(broker);
    store.installIn(broker);
  }
}
