package io.amqmysql.store;

import io.amqmysql.model.Totals;
import java.util.function.Supplier;
import org.apache.activemq.management.CountStatisticImpl;
import org.apache.activemq.management.SizeStatisticImpl;
import org.apache.activemq.store.MessageStoreStatistics;

/** A destination's totals, read anew at each question because callers keep this object. */
final class LiveStatistics extends MessageStoreStatistics {
  private final Supplier<Totals> totals;

  LiveStatistics(Supplier<Totals> totals) {
    this.totals = totals;
  }

  @Override
  public CountStatisticImpl getMessageCount() {
    messageCount.setCount(totals.get().messages());
    return messageCount;
  }

  @Override
  public SizeStatisticImpl getMessageSize() {
    messageSize.setTotalSize(totals.get().bytes());
    return messageSize;
  }
}
