package io.amqmysql.model;

import org.jspecify.annotations.Nullable;

/** One thing to make durable. Changes commit in the order in which they were submitted. */
public sealed interface Change {
  int SMALL_BYTES = 128;

  /** The row bytes that it may write or delete; the binary log records both. */
  default long sizeBytes() {
    return SMALL_BYTES;
  }

  /** The memory that it holds while it waits. */
  default long heapBytes() {
    return sizeBytes();
  }

  /** A change to one message row. */
  sealed interface OfRow extends Change {
    Locator row();

    @Override
    default long sizeBytes() {
      return row().sizeBytes();
    }
  }

  record Add(Locator row, Content content, @Nullable ProducerMark producer) implements OfRow {}

  record Rewrite(Locator row, Content content) implements OfRow {}

  /** The row goes with the ack of the last recipient that is owed it. */
  record Ack(int recipientId, Locator row) implements OfRow {
    @Override
    public long heapBytes() {
      return SMALL_BYTES;
    }
  }

  /** Copies an unreadable row to where it is kept for people. Acks then remove the original. */
  record SetAside(Locator row, String reason) implements OfRow {}

  /** Keeps, for people, a refused message that has no sender to be told. */
  record KeepRefused(DestinationName destination, int priority, Content content, String reason)
      implements Change {
    @Override
    public long sizeBytes() {
      return content.sizeBytes();
    }
  }

  /** Deletes a row of a removed destination. */
  record Sweep(Locator row) implements OfRow {
    @Override
    public long heapBytes() {
      return SMALL_BYTES;
    }
  }

  /** Records that a stretch of sequences holds no row for a recipient. */
  record Settle(int destinationId, int recipientId, int priority, long after, long through)
      implements Change {}

  record CreateDestination(DestinationRow destination) implements Change {}

  record RemoveDestination(int destinationId) implements Change {}

  /** Ends the sweep of a removed destination. */
  record ForgetDestination(int destinationId) implements Change {}

  /** A retroactive subscription's backlog spans the rows that it inherits; others start empty. */
  record Subscribe(SubscriptionRow subscription, Backlog backlog) implements Change {}

  record LearnNoLocal(int destinationId, int subscriptionId, boolean noLocal) implements Change {}

  record Unsubscribe(int destinationId, int subscriptionId) implements Change {}

  /** Ends the sweep of a removed subscription. */
  record ForgetSubscription(int destinationId, int subscriptionId) implements Change {}

  record ForgetProducers() implements Change {}

  record Prepare(PreparedTransaction transaction) implements Change {
    @Override
    public long sizeBytes() {
      return transaction.sizeBytes();
    }
  }

  /** Removes a prepared transaction. On commit, its actions are changes of the same unit. */
  record Resolve(long transactionId, long sizeBytes) implements Change {}

  record AddJob(JobRow job, Content content, @Nullable ProducerMark producer) implements Change {
    @Override
    public long sizeBytes() {
      return job.sizeBytes();
    }
  }

  record UpdateJob(JobRow job) implements Change {}

  /** With a reason, the job is unreadable and is set aside first. */
  record RemoveJob(JobRow job, @Nullable String setAsideReason) implements Change {
    @Override
    public long sizeBytes() {
      return job.sizeBytes();
    }
  }
}
