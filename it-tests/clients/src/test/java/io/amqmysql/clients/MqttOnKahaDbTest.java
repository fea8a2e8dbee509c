package io.amqmysql.clients;

import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.BrokerProcess;
import io.amqmysql.support.Store;
import io.amqmysql.support.Stories;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Shows that what the MQTT stories expect, a lost retained message included, is what KahaDB does.
 */
@Tag("slow")
class MqttOnKahaDbTest {
  @AutoClose private BrokerProcess broker;

  @TestFactory
  Stream<DynamicTest> acrossACrash() throws Exception {
    broker = BrokerConfig.on(Store.kahaDb()).connector("mqtt", "").start();
    var stories = new Stories();
    new MqttStories(broker).addTo(stories);
    return stories.across(broker::killAndStart);
  }
}
