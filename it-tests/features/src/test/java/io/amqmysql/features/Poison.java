package io.amqmysql.features;

import static jakarta.jms.Session.SESSION_TRANSACTED;

import io.amqmysql.support.Source;
import jakarta.jms.JMSException;
import jakarta.jms.Message;

/** A consumer that cannot process a message. */
final class Poison {
  private Poison() {}

  /** Receives the next message and rolls back, with no retry left on the client. */
  static Message rejectNext(Source source) throws JMSException {
    var impatient =
        source
            .broker()
            .withClients(
                factory -> {
                  factory.getRedeliveryPolicy().setMaximumRedeliveries(0);
                  factory.getRedeliveryPolicy().setPreDispatchCheck(false);
                  factory.getPrefetchPolicy().setAll(0);
                });
    try (var receiver = source.receiver(impatient, SESSION_TRANSACTED)) {
      Message message = receiver.next();
      receiver.rollback();
      return message;
    }
  }
}
