package io.amqmysql.clients;

import static io.amqmysql.clients.MqttDevice.Session.CLEAN;
import static io.amqmysql.clients.MqttDevice.Session.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.BrokerProcess;
import io.amqmysql.support.Stories;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.function.Executable;

/** These use no SQL, so that they also run on KahaDB. */
record MqttStories(BrokerProcess broker) {
  void addTo(Stories stories) {
    stories
        .add("MQTT: a persistent session gets what it missed, at QoS 1", () -> missed(1))
        .add("MQTT: a persistent session gets what it missed, at QoS 2", () -> missed(2))
        .add("MQTT: an unacked message comes again, at QoS 1", () -> unacked(1))
        .add("MQTT: an unacked message comes again, at QoS 2", () -> unacked(2))
        .add("MQTT: a clean session discards the stored one for good", this::cleanSession)
        .add("MQTT: a new persistent session gets what is stored for others", this::newcomer)
        .add("MQTT: a retained message is delivered, but not retained again", this::retained);
  }

  private Executable missed(int qos) throws Exception {
    String site = "site" + qos;
    leaveSession(site, site + "/+/heat", qos);
    publish(site + "/boiler/heat", qos, "60", "61");
    return () -> {
      publish(site + "/boiler/heat", qos, "62");
      try (var device = connect(site, PERSISTENT)) { // It does not subscribe again.
        assertThat(device.receive(3, qos)).containsExactly("60", "61", "62");
      }
    };
  }

  private Executable unacked(int qos) throws Exception {
    String valve = "valve" + qos;
    var cutOff = connect(valve, PERSISTENT);
    cutOff.subscribe(valve, qos);
    publish(valve, qos, "open");
    cutOff.next();
    return () -> {
      cutOff.close();
      try (var device = connect(valve, PERSISTENT)) {
        assertThat(device.receive(1, qos)).containsExactly("open");
      }
    };
  }

  private Executable cleanSession() throws Exception {
    leaveSession("lamp", "lamp", 1);
    publish("lamp", 1, "stale");
    connect("lamp", CLEAN).close();
    return () -> {
      try (var device = connect("lamp", PERSISTENT)) {
        device.subscribe("lamp", 1);
        publish("lamp", 1, "fresh");
        assertThat(device.receive(1, 1)).containsExactly("fresh");
      }
    };
  }

  /** The broker makes every MQTT subscription retroactive. */
  private Executable newcomer() throws Exception {
    leaveSession("veteran", "alerts", 1);
    publish("alerts", 1, "smoke");
    return () -> {
      try (var newcomer = connect("newcomer", PERSISTENT)) {
        newcomer.subscribe("alerts", 1);
        assertThat(newcomer.receive(1, 1)).containsExactly("smoke");
      }
      try (var veteran = connect("veteran", PERSISTENT)) {
        assertThat(veteran.receive(1, 1)).containsExactly("smoke");
      }
    };
  }

  /** The broker keeps retained messages in memory, and tells no store about them. */
  private Executable retained() throws Exception {
    leaveSession("logger", "door", 1);
    try (var door = connect("door", CLEAN);
        var late = connect("late", CLEAN)) {
      door.publishRetained("door", "locked");
      late.subscribe("door", 1);
      assertThat(late.next().isRetained()).isTrue();
    }
    return () -> {
      try (var late = connect("late", CLEAN)) {
        late.subscribe("door", 1);
        publish("door", 1, "open");
        assertThat(late.receive(1, 1)).containsExactly("open");
      }
      try (var logger = connect("logger", PERSISTENT)) {
        assertThat(logger.receive(2, 1)).containsExactly("locked", "open");
      }
    };
  }

  private void leaveSession(String clientId, String filter, int qos) throws MqttException {
    try (var device = connect(clientId, PERSISTENT)) {
      device.subscribe(filter, qos);
    }
  }

  private void publish(String topic, int qos, String... payloads) throws MqttException {
    try (var publisher = connect("publisher", CLEAN)) {
      publisher.publish(topic, qos, payloads);
    }
  }

  private MqttDevice connect(String clientId, MqttDevice.Session session) throws MqttException {
    return new MqttDevice(broker.port("mqtt"), clientId, session);
  }
}
