package io.amqmysql.features;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Receiver;
import io.amqmysql.support.Source;
import io.amqmysql.support.Target;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;

/** A queue, or a topic with one durable subscriber, for stories that hold for both. */
record Channel(String name, Target target, Source source) implements Target, Source {
  enum Kind {
    QUEUE,
    TOPIC;

    Channel open(Broker broker, String name) throws JMSException {
      if (this == QUEUE) {
        return new Channel(name, broker.queue(name), broker.queue(name));
      }
      return new Channel(name, broker.topic(name), broker.topic(name).subscribe(name));
    }
  }

  @Override
  public Broker broker() {
    return target.broker();
  }

  @Override
  public Destination destination() {
    return target.destination();
  }

  @Override
  public Receiver receiver(Broker broker, int ackMode) throws JMSException {
    return source.receiver(broker, ackMode);
  }
}
