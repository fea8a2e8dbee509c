package io.amqmysql.transfer;

import io.amqmysql.model.Content;
import io.amqmysql.model.JobRow;
import java.util.List;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.SubscriptionInfo;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.util.SubscriptionKey;
import org.jspecify.annotations.Nullable;

/** Takes all that a store holds. It may keep and change the messages that it is given. */
interface Sink {
  Sink NOWHERE =
      new Sink() {
        @Override
        public void destination(
            ActiveMQDestination destination, List<SubscriptionInfo> subscriptions) {}

        @Override
        public boolean message(
            ActiveMQDestination destination, Message message, List<Claim> claims) {
          return true;
        }

        @Override
        public void preparedSend(
            XATransactionId xid, ActiveMQDestination destination, Message message) {}

        @Override
        public void job(JobRow job, Content content) {}
      };

  /**
   * One recipient that has not acked a message for good.
   *
   * @param subscription null on a queue
   * @param ackedBy the prepared transaction that holds its ack, if there is one
   */
  record Claim(@Nullable SubscriptionKey subscription, @Nullable XATransactionId ackedBy) {}

  void destination(ActiveMQDestination destination, List<SubscriptionInfo> subscriptions)
      throws Exception;

  /** Returns false if the destination has a message with this id already. */
  boolean message(ActiveMQDestination destination, Message message, List<Claim> claims)
      throws Exception;

  void preparedSend(XATransactionId xid, ActiveMQDestination destination, Message message)
      throws Exception;

  void job(JobRow job, Content content) throws Exception;
}
