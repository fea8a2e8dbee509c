package io.amqmysql.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.eclipse.paho.client.mqttv3.IMqttDeliveryToken;
import org.eclipse.paho.client.mqttv3.MqttCallback;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** A Paho client that acks a message only when told to. */
final class MqttDevice implements AutoCloseable, MqttCallback {
  enum Session {
    CLEAN,
    PERSISTENT
  }

  private final BlockingQueue<MqttMessage> arrived = new LinkedBlockingQueue<>();
  private final MqttClient client;

  MqttDevice(int port, String clientId, Session session) throws MqttException {
    client = new MqttClient("tcp://127.0.0.1:" + port, clientId, new MemoryPersistence());
    client.setTimeToWait(Wait.PATIENCE.toMillis());
    client.setManualAcks(true);
    client.setCallback(this);
    var options = new MqttConnectOptions();
    options.setCleanSession(session == Session.CLEAN);
    client.connect(options);
  }

  void subscribe(String filter, int qos) throws MqttException {
    client.subscribe(filter, qos);
  }

  void publish(String topic, int qos, String... payloads) throws MqttException {
    for (String payload : payloads) {
      client.publish(topic, payload.getBytes(UTF_8), qos, false);
    }
  }

  void publishRetained(String topic, String payload) throws MqttException {
    client.publish(topic, payload.getBytes(UTF_8), 1, true);
  }

  /** Waits for a message, and leaves it unacked. */
  MqttMessage next() throws InterruptedException {
    MqttMessage message = arrived.poll(Wait.PATIENCE.toSeconds(), SECONDS);
    assertThat(message).as("a message for " + client.getClientId()).isNotNull();
    return message;
  }

  /** Waits for that many messages of one quality of service, and acks each. */
  List<String> receive(int count, int qos) throws InterruptedException, MqttException {
    var payloads = new ArrayList<String>();
    while (payloads.size() < count) {
      MqttMessage message = next();
      assertThat(message.getQos()).isEqualTo(qos);
      client.messageArrivedComplete(message.getId(), qos);
      payloads.add(new String(message.getPayload(), UTF_8));
    }
    client.unsubscribe("nothing"); // A round trip, which the acks go ahead of.
    return payloads;
  }

  @Override
  public void messageArrived(String topic, MqttMessage message) {
    arrived.add(message);
  }

  @Override
  public void connectionLost(Throwable cause) {}

  @Override
  public void deliveryComplete(IMqttDeliveryToken token) {}

  @Override
  public void close() throws MqttException {
    if (client.isConnected()) {
      client.disconnect(1);
    }
    client.close();
  }
}
