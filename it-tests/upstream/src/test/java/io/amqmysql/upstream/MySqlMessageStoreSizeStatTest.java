package io.amqmysql.upstream;

import java.io.IOException;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.store.AbstractMessageStoreSizeStatTest;
import org.junit.Rule;

public class MySqlMessageStoreSizeStatTest extends AbstractMessageStoreSizeStatTest {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  public MySqlMessageStoreSizeStatTest() {
    super(/* subStatsEnabled= */ true);
  }

  @Override
  protected void initPersistence(BrokerService broker) throws IOException {
    store.installIn(broker);
  }

  /** Replaces the original, which listens on every interface. */
  @Override
  protected void setUpBroker(boolean clearDataDir) throws Exception {
    broker = new BrokerService();
    initPersistence(broker);
    var connector = broker.addConnector(Brokers.LOOPBACK);
    broker.start();
    brokerConnectURI = connector.getConnectUri();
  }
}
