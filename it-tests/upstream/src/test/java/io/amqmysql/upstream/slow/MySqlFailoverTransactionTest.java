package io.amqmysql.upstream.slow;

import io.amqmysql.support.Ports;
import io.amqmysql.upstream.Brokers;
import io.amqmysql.upstream.StoreUnderTest;
import io.amqmysql.upstream.Suites;
import java.io.IOException;
import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.store.PersistenceAdapter;
import org.apache.activemq.transport.failover.FailoverTransactionTest;

public class MySqlFailoverTransactionTest extends FailoverTransactionTest {
  private final StoreUnderTest store = new StoreUnderTest();
  private String firstAddress = Brokers.LOOPBACK;

  public static Test suite() {
    return Suites.only(suite(MySqlFailoverTransactionTest.class), "testReDeliveryWhilePending");
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  /** The original never notes its broker's address, and would wait for ever on any store. */
  @Override
  public void testReDeliveryWhilePending() throws Exception {
    firstAddress = "tcp://127.0.0.1:" + Ports.free();
    startBroker(true); // Notes the address.
    stopBroker();
    super.testReDeliveryWhilePending();
  }

  @Override
  public BrokerService createBroker(boolean deleteAllMessages) throws Exception {
    return createBroker(deleteAllMessages, firstAddress);
  }

  @Override
  public BrokerService createBroker(boolean deleteAllMessages, String bindAddress)
      throws Exception {
    return store.installIn(super.createBroker(deleteAllMessages, bindAddress));
  }

  /** Keeps the store that {@link #createBroker(boolean, String)} installed. */
  @Override
  public PersistenceAdapter setDefaultPersistenceAdapter(BrokerService broker) throws IOException {
    return broker.getPersistenceAdapter();
  }
}
