package io.amqmysql.codec;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.InflaterInputStream;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.Message;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/** A message's whole body and properties, as people read them. No object is ever deserialized. */
public final class Bodies {
  private Bodies() {}

  /** Null for a message without a body. */
  public static @Nullable String text(Message message) throws IOException {
    byte[] content = bytes(message);
    return content == null || content.length < Integer.BYTES
        ? null
        : JavaText.decode(Arrays.copyOfRange(content, Integer.BYTES, content.length));
  }

  public static @Nullable String mapAsJson(Message message) throws IOException {
    return asJson(bytes(message));
  }

  public static @Nullable String propertiesAsJson(Message message) {
    ByteSequence properties = message.getMarshalledProperties();
    return asJson(properties == null ? null : MessageCodec.bytesOf(properties));
  }

  public static @Nullable String headersAsJson(Message message) throws IOException {
    return Previews.headers(message);
  }

  /** The content as its sender made it, before any compression. */
  public static byte @Nullable [] bytes(Message message) throws IOException {
    ByteSequence content = message.getContent();
    if (content == null || !message.isCompressed()) {
      return content == null ? null : MessageCodec.bytesOf(content);
    }
    int lengthBytes =
        message.getDataStructureType() == CommandTypes.ACTIVEMQ_BYTES_MESSAGE ? Integer.BYTES : 0;
    try (var in =
        new InflaterInputStream(
            new ByteArrayInputStream(
                content.getData(),
                content.getOffset() + lengthBytes,
                content.getLength() - lengthBytes))) {
      return in.readAllBytes();
    }
  }

  private static @Nullable String asJson(byte @Nullable [] map) {
    return map == null
        ? null
        : PrimitiveJson.ofMap(new ByteArrayInputStream(map), Integer.MAX_VALUE);
  }
}
