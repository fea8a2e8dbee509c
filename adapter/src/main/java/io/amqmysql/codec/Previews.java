package io.amqmysql.codec;

import io.amqmysql.model.BodyType;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.InflaterInputStream;
import org.apache.activemq.command.Message;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** The readable columns that are derived from a message. An odd message just goes without them. */
final class Previews {
  private static final int MAX_BODY_BYTES = 8 * 1024;
  private static final int MAX_PROPERTIES_BYTES = 32 * 1024;

  private Previews() {}

  static @Nullable String headers(Message message) throws IOException {
    return PrimitiveJson.ofPairs(
        "correlationId", message.getCorrelationId(),
        "type", message.getType(),
        "groupId", message.getGroupID(),
        "groupSequence", message.getGroupID() == null ? null : message.getGroupSequence(),
        "replyTo", message.getReplyTo(),
        "originalDestination", message.getOriginalDestination(),
        "userId", message.getUserID(),
        "redeliveries",
            message.getRedeliveryCounter() == 0 ? null : message.getRedeliveryCounter());
  }

  static @Nullable String properties(@Nullable ByteSequence marshalled) {
    return marshalled == null
        ? null
        : PrimitiveJson.ofMap(stream(marshalled), MAX_PROPERTIES_BYTES);
  }

  static @Nullable String body(BodyType type, @Nullable ByteSequence content, boolean compressed) {
    if (content == null || (type != BodyType.MAP && type != BodyType.PACKED_TEXT)) {
      return null;
    }
    try (InputStream in = compressed ? new InflaterInputStream(stream(content)) : stream(content)) {
      if (type == BodyType.MAP) {
        return PrimitiveJson.ofMap(in, MAX_BODY_BYTES);
      }
      int length = new DataInputStream(in).readInt();
      return JavaText.decode(in.readNBytes(MAX_BODY_BYTES)) + (length > MAX_BODY_BYTES ? "…" : "");
    } catch (IOException notText) {
      return null;
    }
  }

  private static InputStream stream(ByteSequence bytes) {
    return new ByteArrayInputStream(bytes.getData(), bytes.getOffset(), bytes.getLength());
  }
}
