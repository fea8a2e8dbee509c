package io.amqmysql.upstream;

import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;

/** Broker set-up for the suites whose own would listen on every interface. */
public final class Brokers {
  public static final String LOOPBACK = "tcp://127.0.0.1:0";

  private Brokers() {}

  public static void applyToEveryDestination(BrokerService broker, PolicyEntry policy) {
    var policies = new PolicyMap();
    policies.setDefaultEntry(policy);
    broker.setDestinationPolicy(policies);
  }
}
