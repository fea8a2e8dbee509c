package io.amqmysql.tables;

import static java.util.Objects.requireNonNull;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.Content;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.JobRequest;
import io.amqmysql.model.Locator;
import io.amqmysql.model.PreparedAction;
import io.amqmysql.model.PreparedTransaction;
import io.amqmysql.model.Schedule;
import io.amqmysql.model.Selections;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code amq_prepared}: one row for each action of a prepared XA transaction. */
public final class PreparedTable {
  private static final Locator NO_ROW = new Locator(0, 0, 0, 0, 0, Selections.NONE);
  private static final JobRequest NO_JOB =
      new JobRequest("", "", new Schedule("", 0, 0, 0), null, Content.ofId(""));
  private static final long ALLOWANCE_BYTES = 256L << 20;

  private final String insert;
  private final String delete;
  private final String select;

  private record Row(PreparedTransaction head, PreparedAction action) {}

  PreparedTable(TablePrefix prefix) {
    insert =
        prefix.apply(
            """
        INSERT INTO amq_prepared (transaction_id, ordinal, format_id, global_id, branch_id, action,
          destination_type, destination, subscription_id,
          destination_id, priority, sequence, previous_sequence, size_bytes, selected_by,
          scheduler, job_id, cron, delay_ms, period_ms, repeats, %s) VALUES\s"""
                .formatted(Columns.CONTENT));
    delete = prefix.apply("DELETE FROM amq_prepared WHERE transaction_id = ?");
    select =
        prefix.apply(
            """
        SELECT transaction_id, format_id, global_id, branch_id, action,
          destination_type, CAST(destination AS BINARY), subscription_id,
          destination_id, priority, sequence, previous_sequence, size_bytes, selected_by,
          CAST(scheduler AS BINARY), CAST(job_id AS BINARY), CAST(cron AS BINARY), delay_ms, period_ms, repeats, %s
        FROM amq_prepared ORDER BY transaction_id, ordinal"""
                .formatted(Columns.READ_CONTENT));
  }

  List<Sql> insert(PreparedTransaction transaction, long maxPacketBytes) {
    var rows = new ArrayList<List<@Nullable Object>>();
    for (PreparedAction action : transaction.actions()) {
      var values =
          new ArrayList<@Nullable Object>(
              List.of(
                  transaction.id(),
                  rows.size(),
                  transaction.formatId(),
                  transaction.globalId(),
                  transaction.branchId()));
      if (action instanceof PreparedAction.Send send) {
        var row = new Locator(0, send.priority(), 0, 0, send.sizeBytes(), Selections.NONE);
        addAction(values, "send", send.destination(), 0, row, NO_JOB, send.content());
      } else if (action instanceof PreparedAction.Ack ack) {
        addAction(
            values,
            "ack",
            ack.destination(),
            ack.recipientId(),
            ack.row(),
            NO_JOB,
            Content.ofId(ack.messageId()));
      } else {
        JobRequest job = ((PreparedAction.Job) action).request();
        addAction(values, "schedule", job.destination(), 0, NO_ROW, job, job.content());
      }
      rows.add(values);
    }
    return Chunks.inserts(insert, rows, maxPacketBytes);
  }

  private static void addAction(
      List<@Nullable Object> values,
      String action,
      @Nullable DestinationName destination,
      int recipientId,
      Locator row,
      JobRequest job,
      Content content) {
    values.add(action);
    Columns.addDestination(values, destination);
    values.addAll(
        List.of(
            recipientId,
            row.destinationId(),
            row.priority(),
            row.sequence(),
            row.previous(),
            row.sizeBytes()));
    values.add(row.selections().format());
    values.addAll(List.of(job.scheduler(), job.jobId()));
    Columns.addSchedule(values, job.schedule());
    Columns.addContent(values, content);
  }

  Sql delete(long transactionId) {
    return Sql.of(delete, transactionId);
  }

  public List<PreparedTransaction> readAll(Session session) throws SQLException {
    var transactions = new LinkedHashMap<Long, PreparedTransaction>();
    for (Row row : session.query(Sql.of(select), ALLOWANCE_BYTES, PreparedTable::read)) {
      transactions.computeIfAbsent(row.head().id(), id -> row.head()).actions().add(row.action());
    }
    return List.copyOf(transactions.values());
  }

  private static Row read(ResultSet row) throws SQLException {
    var head =
        new PreparedTransaction(
            row.getLong(1), row.getInt(2), row.getBytes(3), row.getBytes(4), new ArrayList<>());
    DestinationName destination = Columns.destinationOrNull(row, 6);
    var locator =
        new Locator(
            row.getInt(9),
            row.getInt(10),
            row.getLong(11),
            row.getLong(12),
            row.getInt(13),
            Selections.parse(Columns.textOrNull(row, 14)));

    Content content = Columns.content(row, 21);
    return new Row(
        head,
        switch (Columns.text(row, 5)) {
          case "send" ->
              new PreparedAction.Send(requireNonNull(destination), locator.priority(), content);
          case "ack" ->
              new PreparedAction.Ack(
                  requireNonNull(destination), row.getInt(8), locator, content.messageId());
          default ->
              new PreparedAction.Job(
                  new JobRequest(
                      Columns.text(row, 15),
                      Columns.text(row, 16),
                      Columns.schedule(row, 17),
                      destination,
                      content));
        });
  }
}
