package io.amqmysql.model;

import java.util.List;

/**
 * An XA transaction that waits for its outcome.
 *
 * @param id the store's own key
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and the arrays are never changed.
public record PreparedTransaction(
    long id, int formatId, byte[] globalId, byte[] branchId, List<PreparedAction> actions) {
  public long sizeBytes() {
    return actions.stream().mapToLong(PreparedAction::sizeBytes).sum();
  }
}
