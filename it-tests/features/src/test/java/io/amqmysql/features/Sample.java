package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Target;
import io.amqmysql.support.Texts;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One way in which JMS carries a body: how to make it, how to read it, and what to find. */
record Sample(String name, Target.Maker maker, Reader reader, @Nullable Object expected) {
  interface Reader {
    @Nullable Object read(Message message) throws JMSException;
  }

  private static final String TEXT =
      "nul \0, 订单, 😀, lone \ud83d, quote ' \\ \" " + "padding ".repeat(2000);
  private static final byte[] BYTES = everyByte();

  static final List<Sample> ALL =
      List.of(
          new Sample(
              "none",
              Session::createMessage,
              message -> message.getClass().getSimpleName(),
              "ActiveMQMessage"),
          new Sample("null text", Session::createTextMessage, Texts::of, null),
          new Sample("empty text", session -> session.createTextMessage(""), Texts::of, ""),
          new Sample("odd text", session -> session.createTextMessage(TEXT), Texts::of, TEXT),
          new Sample(
              "emoji text", session -> session.createTextMessage("😀\0é"), Texts::of, "😀\0é"),
          new Sample("empty bytes", Session::createBytesMessage, Sample::readBytes, new byte[0]),
          new Sample("raw bytes", Sample::bytes, Sample::readBytes, BYTES),
          new Sample(
              "empty map",
              Session::createMapMessage,
              message -> ((MapMessage) message).getMapNames().hasMoreElements(),
              false),
          new Sample(
              "map", Sample::map, Sample::readMap, List.of("订单", Long.MIN_VALUE, Double.NaN, 'x')),
          new Sample("stream", Sample::stream, Sample::readStream, List.of("订单", 42, true)),
          new Sample(
              "object",
              session -> session.createObjectMessage(TEXT),
              message -> ((ObjectMessage) message).getObject(),
              TEXT));

  private static byte[] everyByte() {
    var bytes = new byte[1024];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) i;
    }
    return bytes;
  }

  private static Message bytes(Session session) throws JMSException {
    var message = session.createBytesMessage();
    message.writeBytes(BYTES);
    return message;
  }

  private static byte[] readBytes(Message message) throws JMSException {
    var bytes = new byte[(int) ((BytesMessage) message).getBodyLength()];
    ((BytesMessage) message).readBytes(bytes);
    return bytes;
  }

  private static Message map(Session session) throws JMSException {
    var message = session.createMapMessage();
    message.setString("名字", "订单");
    message.setLong("long", Long.MIN_VALUE);
    message.setDouble("double", Double.NaN);
    message.setChar("char", 'x');
    message.setBytes("bytes", BYTES);
    message.setString("null", null);
    return message;
  }

  private static List<Object> readMap(Message message) throws JMSException {
    var map = (MapMessage) message;
    assertThat(map.getBytes("bytes")).isEqualTo(BYTES);
    return List.of(
        map.getString("名字"), map.getLong("long"), map.getDouble("double"), map.getChar("char"));
  }

  private static Message stream(Session session) throws JMSException {
    var message = session.createStreamMessage();
    message.writeString("订单");
    message.writeInt(42);
    message.writeBoolean(true);
    return message;
  }

  private static List<Object> readStream(Message message) throws JMSException {
    var stream = (StreamMessage) message;
    return List.of(stream.readString(), stream.readInt(), stream.readBoolean());
  }
}
