package io.amqmysql.scheduler;

import io.amqmysql.store.Step;
import java.util.List;

/** Hands a due job to a listener, and stores what follows from its firing. */
interface Delivery {
  /** Throws if the job has not been delivered, and then stores nothing. */
  void deliver(String jobId, byte[] payload, List<Step> consequences) throws Exception;
}
