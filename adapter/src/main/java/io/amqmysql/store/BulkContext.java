package io.amqmysql.store;

import org.apache.activemq.broker.ConnectionContext;

/** Marks adds that do not wait for their commits, because their sender verifies them afterwards. */
public final class BulkContext extends ConnectionContext {
  public BulkContext() {}
}
