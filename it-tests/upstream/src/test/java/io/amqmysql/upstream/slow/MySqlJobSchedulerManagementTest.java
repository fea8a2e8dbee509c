package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.scheduler.JobSchedulerManagementTest;
import org.junit.Ignore;
import org.junit.Rule;
import org.junit.Test;

public class MySqlJobSchedulerManagementTest extends JobSchedulerManagementTest {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  /** Replaces the original, which tunes the journal of KahaDB's scheduler. */
  @Override
  protected BrokerService createBroker() throws Exception {
    return createBroker(true);
  }

  @Override
  protected BrokerService createBroker(boolean delete) throws Exception {
    return store.installIn(super.createBroker(delete));
  }

  @Override
  @Test
  @Ignore("Counts the journal files of KahaDB's scheduler")
  public void testRemoveAllScheduled() {}
}
