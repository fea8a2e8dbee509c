package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import jakarta.jms.Session;
import java.time.Duration;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.scheduler.JmsSchedulerTest;
import org.junit.Ignore;
import org.junit.Rule;
import org.junit.Test;

public class MySqlJmsSchedulerTest extends JmsSchedulerTest {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  /**
   * The original always asks to delete all messages, and counts on KahaDB's jobs outliving that.
   */
  @Override
  protected BrokerService createBroker(boolean delete) throws Exception {
    var scheduling = super.createBroker(delete);
    scheduling.setDeleteAllMessagesOnStartup(delete);
    return store.installIn(scheduling);
  }

  /** The original counts on an empty job store being over 10 KiB, as KahaDB's journal is. */
  @Override
  @Test
  public void testJobSchedulerStoreUsage() throws Exception {
    try (var connection = createConnection()) {
      var session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      var ballast = session.createTextMessage("x".repeat(20 * 1024));
      ballast.setLongProperty(ScheduledMessage.AMQ_SCHEDULED_DELAY, Duration.ofDays(1).toMillis());
      session.createProducer(session.createQueue("ballast")).send(ballast);
    }
    super.testJobSchedulerStoreUsage();
  }

  @Override
  @Test
  @Ignore("Replays the journal of KahaDB's scheduler")
  public void testUpdatesAppliedToIndexBeforeJournalShouldBeDiscarded() {}
}
