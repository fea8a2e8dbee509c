package io.amqmysql.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.bench.rig.BrokerSettings;
import io.amqmysql.bench.rig.MySql;
import io.amqmysql.bench.rig.Rig;
import io.amqmysql.bench.rig.Store;
import java.time.Duration;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.apache.activemq.command.ActiveMQQueue;
import org.junit.jupiter.api.Test;

class AccountingTest {
  @Test
  void aRunAccountsForEachMessageAndNoticesALostRow() throws Exception {
    var settings = new BrokerSettings(128, 70, List.of("-XX:TieredStopAtLevel=1"));
    try (var database = MySql.onSharedServer();
        var rig = new Rig(Store.MYSQL, settings, database);
        var traffic = new Traffic(rig, new ActiveMQQueue("orders"))) {
      rig.reset();
      traffic.fill(50);
      traffic.consume(2);
      traffic.drain(50, Duration.ofMinutes(1));
      assertThat(traffic.consumed()).isEqualTo(50);
      traffic.stop();
      traffic.fill(7);

      traffic.verify();
      assertThat(traffic.ledger().confirmed()).isEqualTo(57);
      assertThat(traffic.backlog()).isEqualTo(7);

      database.sql().execute("DELETE FROM amq_message WHERE destination_id <> 0 LIMIT 1");
      assertThatThrownBy(() -> traffic.verify(Duration.ZERO))
          .hasMessage("messages stored: 6 instead of 7");
    }
  }

  @Test
  void aSecondOrUnknownDeliveryIsRefused() {
    var ledger = new Ledger();
    var inbox = ledger.inbox("orders");
    inbox.record(ledger.nextNumber());

    assertThatThrownBy(() -> inbox.record(0)).hasMessageContaining("twice");
    assertThatThrownBy(() -> inbox.record(1)).hasMessageContaining("never sent");
  }

  @Test
  void theRateIsTheMedianOfTheThreeSamplesAfterItLevelsOff() throws Exception {
    var rate = rateOf(4, 10, 50, 95, 110, 100, 90, 1);

    assertThat(rate.level()).isTrue();
    assertThat(rate.median()).isEqualTo(100);
    assertThat(rate.spread()).isEqualTo(0.1);
    assertThat(rateOf(1, 10, 20, 30, 40).level()).isFalse();
  }

  private static Rate rateOf(int maxWarmUps, Integer... messages) throws Exception {
    var next = List.of(messages).iterator();
    return Rate.onceLevel(() -> new Sample(next.next(), 1, 0, new Histogram(3)), maxWarmUps);
  }
}
