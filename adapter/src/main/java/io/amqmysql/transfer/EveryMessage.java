package io.amqmysql.transfer;

import org.apache.activemq.command.MessageId;
import org.apache.activemq.store.MessageRecoveryListener;

/** Takes all the messages that a store offers. */
interface EveryMessage extends MessageRecoveryListener {
  @Override
  default boolean recoverMessageReference(MessageId id) {
    throw new UnsupportedOperationException("The stores keep whole messages");
  }

  @Override
  default boolean hasSpace() {
    return true;
  }

  @Override
  default boolean isDuplicate(MessageId id) {
    return false;
  }
}
