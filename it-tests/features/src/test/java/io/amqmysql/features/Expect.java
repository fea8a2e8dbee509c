package io.amqmysql.features;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Source;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;

/** Checks on what a consumer gets. */
final class Expect {
  private Expect() {}

  /** Waits for these messages in this order, acks them, and finds no other. */
  static void exactly(Source source, String... texts) throws JMSException {
    assertThat(all(source, texts.length)).containsExactly(texts);
  }

  static void inAnyOrder(Source source, String... texts) throws JMSException {
    assertThat(all(source, texts.length)).containsExactlyInAnyOrder(texts);
  }

  static void nothing(Source source) throws JMSException {
    assertThat(source.drain()).isEmpty();
  }

  /** Waits for a message, acks it, and finds no other. */
  static Message one(Source source) throws JMSException {
    Message message;
    try (var receiver = source.receiver(AUTO_ACKNOWLEDGE)) {
      message = receiver.next();
    }
    assertThat(source.drainMessages()).isEmpty();
    return message;
  }

  private static List<String> all(Source source, int count) throws JMSException {
    var texts = new ArrayList<>(source.receive(count));
    texts.addAll(source.drain());
    return texts;
  }
}
