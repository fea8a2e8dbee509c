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

/**
 * Takes all that a store holds, and ignores it unless told otherwise. It may keep and change the
 * messages that it is given.
 */
interface Sink {
  Sink NOWHERE = new Sink() {};

  /**
   * One recipient that has not acked a message for good.
   *
   * @param subscription null on a queue
   * @param ackedBy the prepared transaction that holds its ack, if there is one
   */
  record Claim(@Nullable SubscriptionKey subscription, @Nullable XATransactionId ackedBy) {}

  default void destination(ActiveMQDestination destination, List<SubscriptionInfo> subscriptions)
      throws Exception {}

  /** Returns false if the destination has a message with this id already. */
  default boolean message(ActiveMQDestination destination, Message message, List<Claim> claims)
      throws Exception {
    return true;
  }

  default void preparedSend(XATransactionId xid, ActiveMQDestination destination, Message message)
      throws Exception {}

  default void job(JobRow job, Content content) throws Exception {}
}
