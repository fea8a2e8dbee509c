package io.amqmysql.features;

import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULED_ID;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_BROWSE;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_END_TIME;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_REMOVE;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_REMOVEALL;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_ACTION_START_TIME;
import static org.apache.activemq.ScheduledMessage.AMQ_SCHEDULER_MANAGEMENT_DESTINATION;

import io.amqmysql.support.Broker;
import io.amqmysql.support.TestQueue;
import io.amqmysql.support.TestTopic;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMessage;

/** The scheduler's management commands, as a client sends them. */
record Jobs(Broker broker) {
  /** The jobs that will send to this queue, earliest first. */
  List<Message> browse(TestQueue queue) throws JMSException {
    try (var sender = management().sender()) {
      var replies = sender.session().createTemporaryQueue();
      var consumer = sender.session().createConsumer(replies);
      var request = sender.session().createMessage();
      request.setStringProperty(AMQ_SCHEDULER_ACTION, AMQ_SCHEDULER_ACTION_BROWSE);
      request.setJMSReplyTo(replies);
      sender.producer().send(request);
      sender.session().createProducer(replies).send(sender.session().createMessage());

      var jobs = new ArrayList<Message>();
      for (Message reply = consumer.receive(Wait.PATIENCE.toMillis());
          reply.propertyExists(AMQ_SCHEDULED_ID);
          reply = consumer.receive(Wait.PATIENCE.toMillis())) {
        if (queue.destination().equals(((ActiveMQMessage) reply).getOriginalDestination())) {
          jobs.add(reply);
        }
      }
      return jobs;
    }
  }

  void remove(Message job) throws JMSException {
    management()
        .send(
            "",
            Map.of(
                AMQ_SCHEDULER_ACTION,
                AMQ_SCHEDULER_ACTION_REMOVE,
                AMQ_SCHEDULED_ID,
                job.getStringProperty(AMQ_SCHEDULED_ID)));
  }

  void removeDueBetween(long startMillis, long endMillis) throws JMSException {
    management()
        .send(
            "",
            Map.of(
                AMQ_SCHEDULER_ACTION, AMQ_SCHEDULER_ACTION_REMOVEALL,
                AMQ_SCHEDULER_ACTION_START_TIME, Long.toString(startMillis),
                AMQ_SCHEDULER_ACTION_END_TIME, Long.toString(endMillis)));
  }

  void removeAll() throws JMSException {
    management().send("", Map.of(AMQ_SCHEDULER_ACTION, AMQ_SCHEDULER_ACTION_REMOVEALL));
  }

  private TestTopic management() {
    return broker.topic(AMQ_SCHEDULER_MANAGEMENT_DESTINATION);
  }
}
