package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.Lane;
import io.amqmysql.model.LaneRow;
import io.amqmysql.model.RangeSet;
import io.amqmysql.model.Totals;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code amq_checkpoint}: counts and ack state, so that a start need not scan the backlog. */
public final class CheckpointTable {
  private static final String COLUMNS =
      "destination_id, subscription_id, priority, floor_sequence, acked_ranges, last_sequence, messages, size_bytes, counted_through";

  private final String replace;
  private final String select;
  private final String deleteOfDestination;

  CheckpointTable(TablePrefix prefix) {
    replace = prefix.apply("REPLACE INTO amq_checkpoint (" + COLUMNS + ") VALUES ");
    select = prefix.apply("SELECT " + COLUMNS + " FROM amq_checkpoint");
    deleteOfDestination = prefix.apply("DELETE FROM amq_checkpoint WHERE destination_id = ?");
  }

  List<Sql> write(List<LaneRow> lanes, long maxPacketBytes) {
    return Chunks.inserts(
        replace, lanes.stream().map(CheckpointTable::values).toList(), maxPacketBytes);
  }

  private static List<@Nullable Object> values(LaneRow row) {
    Lane lane = row.lane();
    return Arrays.asList(
        row.destinationId(),
        row.recipientId(),
        row.priority(),
        lane.floor(),
        lane.settledRangesAsJson(),
        lane.last(),
        lane.totals().messages(),
        lane.totals().bytes(),
        row.countedThrough());
  }

  Sql deleteDestination(int destinationId) {
    return Sql.of(deleteOfDestination, destinationId);
  }

  Sql deleteSubscription(int destinationId, int subscriptionId) {
    return Sql.of(deleteOfDestination + " AND subscription_id = ?", destinationId, subscriptionId);
  }

  public List<LaneRow> readAll(Session session) throws SQLException {
    return session.query(
        Sql.of(select),
        row -> {
          var lane =
              new Lane(
                  row.getLong(4),
                  RangeSet.fromJson(Columns.text(row, 5)),
                  row.getLong(6),
                  new Totals(row.getLong(7), row.getLong(8)));
          return new LaneRow(row.getInt(1), row.getInt(2), row.getInt(3), lane, row.getLong(9));
        });
  }
}
