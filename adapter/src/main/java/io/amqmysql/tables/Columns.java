package io.amqmysql.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.amqmysql.model.BodyType;
import io.amqmysql.model.Content;
import io.amqmysql.model.DestinationName;
import io.amqmysql.model.Payload;
import io.amqmysql.model.Schedule;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads columns, and writes those that every table with messages has. */
final class Columns {
  static final String CONTENT =
      "message_id, sent_ms, expires_ms, headers, properties, preview, body_type, envelope, body";
  static final int CONTENT_COUNT = 9;
  static final String READ_PAYLOAD = "body_type, envelope, body";
  static final String READ_CONTENT =
      "CAST(message_id AS BINARY), sent_ms, expires_ms, CAST(headers AS BINARY),"
          + " CAST(properties AS BINARY), CAST(preview AS BINARY), "
          + READ_PAYLOAD;

  private Columns() {}

  static void addContent(List<@Nullable Object> values, Content content) {
    values.add(content.messageId());
    values.add(content.sentMillis());
    values.add(content.expiresMillis());
    values.add(content.headers());
    values.add(content.properties());
    values.add(content.preview());
    values.add(content.payload().bodyType().label());
    values.add(content.payload().envelope());
    values.add(content.payload().body());
  }

  static Content content(ResultSet row, int first) throws SQLException {
    return new Content(
        requireNonNull(payload(row, first + 6)),
        text(row, first),
        row.getLong(first + 1),
        row.getLong(first + 2),
        textOrNull(row, first + 3),
        textOrNull(row, first + 4),
        textOrNull(row, first + 5));
  }

  static @Nullable Payload payload(ResultSet row, int first) throws SQLException {
    byte[] envelope = row.getBytes(first + 1);
    return envelope == null
        ? null
        : new Payload(BodyType.ofLabel(text(row, first)), envelope, row.getBytes(first + 2));
  }

  /**
   * Select text as {@code CAST(… AS BINARY)}, so that the connection's character set plays no part.
   */
  static @Nullable String textOrNull(ResultSet row, int column) throws SQLException {
    byte[] bytes = row.getBytes(column);
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  static String text(ResultSet row, int column) throws SQLException {
    return Objects.toString(textOrNull(row, column), "");
  }

  static void addSchedule(List<@Nullable Object> values, Schedule schedule) {
    values.addAll(
        List.of(
            schedule.cron(), schedule.delayMillis(), schedule.periodMillis(), schedule.repeat()));
  }

  static Schedule schedule(ResultSet row, int first) throws SQLException {
    return new Schedule(
        text(row, first), row.getLong(first + 1), row.getLong(first + 2), row.getInt(first + 3));
  }

  static void addDestination(List<@Nullable Object> values, @Nullable DestinationName destination) {
    values.add(destination == null ? null : destination.type());
    values.add(destination == null ? null : destination.name());
  }

  static @Nullable DestinationName destinationOrNull(ResultSet row, int first) throws SQLException {
    String type = textOrNull(row, first);
    return type == null ? null : DestinationName.of(type, text(row, first + 1));
  }

  /** As in {@code (?,?),(?,?)}. */
  static String placeholders(int rows, int columns) {
    return String.join(",", Collections.nCopies(rows, "(?" + ",?".repeat(columns - 1) + ")"));
  }
}
