package io.amqmysql.faults.torture;

import io.amqmysql.faults.workload.Patience;
import io.amqmysql.support.Broker;
import io.amqmysql.support.BrokerConfig;
import io.amqmysql.support.BrokerProcess;
import java.io.IOException;
import java.util.List;

/** Two broker processes on one database. As a {@link Broker} it gives clients that fail over. */
public final class BrokerPair implements Broker, AutoCloseable {
  private final BrokerProcess first;
  private final BrokerProcess second;

  /** Launches both at once. */
  public BrokerPair(BrokerConfig first, BrokerConfig second) throws IOException {
    this.first = first.launch();
    this.second = second.launch();
  }

  public List<BrokerProcess> both() {
    return List.of(first, second);
  }

  public List<String> urls() {
    return List.of(first.url(), second.url());
  }

  @Override
  public String url() {
    return "failover:(" + String.join(",", urls()) + ")?maxReconnectDelay=100";
  }

  /** Waits until exactly one broker serves. */
  public BrokerProcess master() {
    Patience.until("exactly one master", () -> first.isServing() != second.isServing());
    return first.isServing() ? first : second;
  }

  public BrokerProcess other(BrokerProcess broker) {
    return broker.equals(first) ? second : first;
  }

  @Override
  public void close() throws IOException {
    try {
      first.close();
    } finally {
      second.close();
    }
  }
}
