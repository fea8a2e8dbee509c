package io.amqmysql.features;

import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULED_CRON;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULED_PERIOD;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULED_REPEAT;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.Database;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Cron entries count in minutes, so this test waits for up to two. */
@Tag("slow")
class CronTest {
  @Test
  void cronJobsFireAfterACrashAndStayScheduled() throws Exception {
    try (var database = Database.create();
        var broker = BrokerConfig.on(database).attribute("schedulerSupport", true).start()) {
      var plain = broker.queue("plain");
      var bursts = broker.queue("bursts");
      plain.send("tick", Map.of(AMQ_SCHEDULED_CRON, "* * * * *"));
      bursts.send(
          "tick",
          Map.of(
              AMQ_SCHEDULED_CRON,
              "* * * * *",
              AMQ_SCHEDULED_REPEAT,
              2,
              AMQ_SCHEDULED_PERIOD,
              100L));

      broker.killAndStart();

      for (int minute = 0; minute < 2; minute++) {
        Expect.exactly(bursts, "tick", "tick", "tick");
        Expect.exactly(plain, "tick");
      }
      assertThat(database.column("SELECT cron FROM amq_scheduled"))
          .containsExactly("* * * * *", "* * * * *");
    }
  }
}
