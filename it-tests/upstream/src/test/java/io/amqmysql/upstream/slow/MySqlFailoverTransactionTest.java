package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import io.amqmysql.upstream.Suites;
import java.io.IOException;
import junit.framework.Test;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.store.PersistenceAdapter;
import org.apache.activemq.transport.failover.FailoverTransactionTest;

public class MySqlFailoverTransactionTest extends FailoverTransactionTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return Suites.without(
        suite(MySqlFailoverTransactionTest.class),
        // These two restart on the stock JDBC store, to lose their messages on purpose.
        "testAutoRollbackWithMissingRedeliveries",
        "testWaitForMissingRedeliveries",
        // Its proxy listens on every interface.
        "testFailoverConnectionSendReplyLost");
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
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

  /** The original repeats the test for each stock store. */
  @Override
  public void initCombosForTestFailoverCommitReplyLost() {}

  /** The original repeats the test for each stock store. */
  @Override
  public void initCombosForTestFailoverSendReplyLost() {}
}
