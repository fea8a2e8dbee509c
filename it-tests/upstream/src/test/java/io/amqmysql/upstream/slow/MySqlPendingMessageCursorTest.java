package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.Brokers;
import io.amqmysql.upstream.StoreUnderTest;
import java.io.IOException;
import java.util.List;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.cursors.AbstractPendingMessageCursorTest;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.junit.Rule;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Parameterized.Parameters;

@RunWith(Parameterized.class)
public class MySqlPendingMessageCursorTest extends AbstractPendingMessageCursorTest {
  private static final int PREFETCH = 100;

  @Rule public final StoreUnderTest store = new StoreUnderTest();

  public MySqlPendingMessageCursorTest(boolean prioritized) {
    super(prioritized);
  }

  @Parameters(name = "prioritized-{0}")
  public static List<Boolean> prioritized() {
    return List.of(false, true);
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
    var policy = new PolicyEntry();
    policy.setPrioritizedMessages(prioritizedMessages);
    policy.setDurableTopicPrefetch(PREFETCH);
    policy.setTopicPrefetch(PREFETCH);
    Brokers.applyToEveryDestination(broker, policy);
    var connector = broker.addConnector(Brokers.LOOPBACK);
    broker.start();
    brokerConnectURI = connector.getConnectUri();
  }
}
