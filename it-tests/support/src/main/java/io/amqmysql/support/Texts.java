package io.amqmysql.support;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Message bodies as strings. */
public final class Texts {
  private Texts() {}

  public static String of(Message message) throws JMSException {
    return ((TextMessage) message).getText();
  }

  public static List<String> of(List<Message> messages) throws JMSException {
    var texts = new ArrayList<String>();
    for (Message message : messages) {
      texts.add(of(message));
    }
    return texts;
  }

  /** For "m" and 3: m1, m2 and m3. */
  public static String[] numbered(String prefix, int count) {
    return IntStream.rangeClosed(1, count).mapToObj(i -> prefix + i).toArray(String[]::new);
  }
}
