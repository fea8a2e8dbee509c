package io.amqmysql.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.activemq.util.MarshallingSupport;
import org.jspecify.annotations.Nullable;

/**
 * Java's modified UTF-8, in which ActiveMQ keeps strings. It spells NUL and emoji in ways that are
 * not valid UTF-8, so SQL could not read it.
 */
final class JavaText {
  private JavaText() {}

  /**
   * The text of a text message's content as true UTF-8, or null if that would not convert back
   * exactly.
   */
  static byte @Nullable [] contentToUtf8(byte[] content, int offset, int length) {
    if (length < Integer.BYTES
        || ByteBuffer.wrap(content).getInt(offset) != length - Integer.BYTES) {
      return null;
    }
    byte[] stored = Arrays.copyOfRange(content, offset + Integer.BYTES, offset + length);
    if (isPlainAscii(stored)) {
      return stored;
    }
    byte[] utf8 = decode(stored).getBytes(UTF_8);
    byte[] back = utf8ToContent(utf8);
    return Arrays.equals(back, 0, back.length, content, offset, offset + length) ? utf8 : null;
  }

  static byte[] utf8ToContent(byte[] utf8) {
    if (isPlainAscii(utf8)) {
      return ByteBuffer.allocate(Integer.BYTES + utf8.length).putInt(utf8.length).put(utf8).array();
    }
    var content = new ByteArrayOutputStream(utf8.length + 64);
    try {
      MarshallingSupport.writeUTF8(new DataOutputStream(content), new String(utf8, UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return content.toByteArray();
  }

  /** Also reads true UTF-8, which other clients put in maps, and text that is cut short. */
  static String decode(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (text.indexOf('\uFFFD') < 0) {
      return text;
    }
    var decoded = new StringBuilder(bytes.length);
    int plainFrom = 0;
    int at = 0;
    while (at < bytes.length) {
      boolean nul =
          bytes[at] == (byte) 0xC0 && at + 1 < bytes.length && bytes[at + 1] == (byte) 0x80;
      boolean surrogate = bytes[at] == (byte) 0xED && at + 2 < bytes.length;
      if (nul || surrogate) {
        decoded.append(new String(bytes, plainFrom, at - plainFrom, UTF_8));
        decoded.append(
            nul ? '\0' : (char) (0xD000 | (bytes[at + 1] & 0x3F) << 6 | (bytes[at + 2] & 0x3F)));
        at += nul ? 2 : 3;
        plainFrom = at;
      } else {
        at++;
      }
    }
    return decoded.append(new String(bytes, plainFrom, at - plainFrom, UTF_8)).toString();
  }

  private static boolean isPlainAscii(byte[] bytes) {
    for (byte b : bytes) {
      if (b <= 0) {
        return false;
      }
    }
    return true;
  }
}
