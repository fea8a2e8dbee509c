package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.scheduler.JobSchedulerStore;
import org.apache.activemq.broker.scheduler.JobSchedulerTest;
import org.junit.Rule;

public class MySqlJobSchedulerTest extends JobSchedulerTest {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  private BrokerService broker;

  /** The broker only owns the store. Its scheduler is off, so the suite drives the jobs itself. */
  @Override
  protected JobSchedulerStore createJobSchedulerStore() throws Exception {
    broker = store.installIn(new BrokerService());
    broker.start();
    return broker.getPersistenceAdapter().createJobSchedulerStore();
  }

  @Override
  public void tearDown() throws Exception {
    super.tearDown();
    broker.stop();
  }
}
