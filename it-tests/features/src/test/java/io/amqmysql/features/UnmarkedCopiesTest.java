package io.amqmysql.features;

import io.amqmysql.support.BrokerConfig;
import org.junit.jupiter.api.function.Executable;

/** Resends that fan out, though nothing on a stored copy says that there are others. */
class UnmarkedCopiesTest extends AcrossACrash {
  @Override
  void configure(BrokerConfig config) {
    Gate.install(config);
    config.element(
        """
        <destinationInterceptors>
          <mirroredQueue prefix="mirror."/>
          <virtualDestinationInterceptor><virtualDestinations>
            <virtualTopic setOriginalDestination="false"/>
          </virtualDestinations></virtualDestinationInterceptor>
        </destinationInterceptors>
        """);
  }

  @Override
  void afterKill(BrokerConfig config) {
    Gate.open(config);
  }

  @Story
  Executable aMirroredQueueAndItsMirrorGetTheSendOnce() throws Exception {
    var orders = queue("orders");
    var watcher = topic("mirror.orders").subscribe(name("watcher"));
    return CutSend.onceInEach(
        CutSend.start(broker, orders, Gate.afterCopies(1, orders.name())), orders, watcher);
  }

  @Story
  Executable aVirtualTopicThatKeepsTheDestinationReachesEachQueueOnce() throws Exception {
    var topic = topic("VirtualTopic");
    var first = queue("Consumer.A.VirtualTopic");
    var second = queue("Consumer.B.VirtualTopic");
    Expect.nothing(first);
    Expect.nothing(second);
    // The first queue's mirror counts as a copy too.
    return CutSend.onceInEach(
        CutSend.start(broker, topic, Gate.afterCopies(2, topic.name())), first, second);
  }
}
