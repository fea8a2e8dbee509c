package io.amqmysql.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.faults.torture.Fault;
import io.amqmysql.faults.torture.Rig;
import io.amqmysql.faults.torture.StoreUnderTest;
import io.amqmysql.faults.torture.Trial;
import io.amqmysql.support.MySqlProcess.Flavor;
import io.amqmysql.support.Wait;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pair on MariaDB, through Connector/J. */
@Tag("slow")
class MariaDbTest {
  @ParameterizedTest
  @ValueSource(strings = {"OFF", "ON"})
  void restartsAndTakeoversLoseNothing(String snapshotIsolation) throws Exception {
    try (var rig =
            Rig.start(
                StoreUnderTest.MYSQL,
                Flavor.MARIADB,
                "--innodb-snapshot-isolation=" + snapshotIsolation);
        var trial = new Trial(StoreUnderTest.MYSQL, rig.brokers().urls(), 1)) {
      var master = rig.brokers().master();
      trial.workload().start();
      Wait.until("several leases of work", () -> trial.workload().confirmations() > 2000);
      assertThat(trial.workload().disruptions()).isEmpty();
      assertThat(master.log()).doesNotContain(LogLines.DEPOSED, LogLines.GONE);

      var random = new Random(1);
      for (var fault :
          List.of(
              Fault.KILL_MASTER,
              Fault.KILL_MYSQL,
              Fault.STOP_MASTER,
              Fault.DROP_REPLY,
              Fault.FREEZE_MASTER,
              Fault.DEADLOCK)) {
        fault.inject(rig, random);
        trial.workload().awaitProgress();
      }
      assertThat(trial.verdict(rig.database())).isEmpty();
    }
  }
}
