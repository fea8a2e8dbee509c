package io.amqmysql.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.faults.torture.Meddler;
import io.amqmysql.faults.torture.StoreUnderTest;
import io.amqmysql.support.Database;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import java.util.Collections;
import org.apache.activemq.broker.region.Queue;

/** What must hold on a cluster that limits each transaction to {@link #BYTES}. */
final class SizeLimit {
  static final int BYTES = 300_000;

  private static final String BODY = "x".repeat(10_000);
  private static final int MESSAGES = 300;

  private SizeLimit() {}

  static void assertOnlyAnOversizedTransactionFails(Database database) throws Exception {
    try (var broker = EmbeddedBroker.start(database);
        var oversized = broker.queue("oversized").transactedSender()) {
      var deep = broker.queue("deep");
      var bodies = Collections.nCopies(MESSAGES, BODY).toArray(String[]::new);
      oversized.send(bodies);
      // Locks hold the writer up, so that the sends gather into batches over the limit.
      var hasty = broker.withClients(factory -> factory.setUseAsyncSend(true));
      try (var sender = hasty.queue("deep").sender()) {
        deep.send(BODY);
        try (var locks = new Meddler(database, StoreUnderTest.MYSQL).lockEverything()) {
          sender.send(bodies);
          locks.rollback();
        }
      }

      assertThatThrownBy(oversized::commit).isInstanceOf(JMSException.class);

      Wait.until("every send", () -> database.messageRows() == 1 + MESSAGES);
      assertThat(database.bodiesIn("oversized")).isEmpty();
      var region = broker.service().getRegionBroker();
      ((Queue) region.getDestinationMap().get(deep.destination())).purge();
      Wait.until("the purge", () -> database.messageRows() == 0);
      oversized.send("small");
      oversized.commit();
      assertThat(broker.queue("oversized").drain()).containsExactly("small");
    }
  }
}
