package io.amqmysql.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.jdbc.exceptions.MySQLTransactionRollbackException;
import io.amqmysql.faults.torture.BrokerPair;
import io.amqmysql.faults.torture.StoreUnderTest;
import io.amqmysql.faults.torture.Trial;
import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Wait;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two writable nodes of MariaDB Galera. Needs the package galera-4. */
@Tag("slow")
class GaleraTest {
  @AutoClose private final Cluster cluster = Cluster.galera();

  GaleraTest() throws IOException, SQLException {}

  @Test
  void brokersOnDifferentNodesFenceEachOther() throws Exception {
    try (var pair =
            new BrokerPair(
                BrokerConfig.on(cluster.database(0)), BrokerConfig.on(cluster.database(1)));
        var trial = new Trial(StoreUnderTest.MYSQL, pair.urls(), 1)) {
      trial.workload().start();
      for (int takeover = 0; takeover < 6; takeover++) {
        trial.workload().awaitProgress();
        var master = pair.master();
        master.freeze();
        pair.other(master).awaitStarted();
        master.thaw();
      }
      assertThat(trial.verdict(cluster.database(0))).isEmpty();
    }
  }

  @Test
  void aConflictAtCommitIsRetried() throws Exception {
    var own = cluster.database(0);
    var other = cluster.database(1);
    String conflicts =
        """
        SELECT SUM(variable_value) DIV 1 FROM information_schema.global_status
        WHERE variable_name IN ('wsrep_local_cert_failures', 'wsrep_local_bf_aborts')
        """;
    own.execute("SET GLOBAL wsrep_retry_autocommit = 0");
    try (var broker = EmbeddedBroker.start(own)) {
      Undisturbed.by(
          broker,
          own,
          () ->
              Wait.await("conflicts")
                  .ignoreException(MySQLTransactionRollbackException.class)
                  .until(
                      () -> {
                        other.execute(
                            "UPDATE amq_message SET sent_ms = sent_ms + 1 WHERE destination_id = 0");
                        return own.number(conflicts) >= 100;
                      }));
    }
  }

  @Test
  void batchesAreSplitToFitTheWriteSetLimit() throws Exception {
    cluster.database(0).execute("SET GLOBAL wsrep_max_ws_size = " + SizeLimit.BYTES);
    SizeLimit.assertOnlyAnOversizedTransactionFails(cluster.database(0));
  }
}
