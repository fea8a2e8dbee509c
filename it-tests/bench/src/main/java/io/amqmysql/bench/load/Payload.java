package io.amqmysql.bench.load;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.concurrent.ThreadLocalRandom;

/** A message's body: its number, then random bytes. */
record Payload(int sizeBytes) {
  Message create(Session session, int number) throws JMSException {
    var filler = new byte[sizeBytes - Integer.BYTES];
    ThreadLocalRandom.current().nextBytes(filler);
    var message = session.createBytesMessage();
    message.writeInt(number);
    message.writeBytes(filler);
    return message;
  }

  int numberOf(Message message) throws JMSException {
    var body = (BytesMessage) message;
    if (body.getBodyLength() != sizeBytes) {
      throw new Ledger.Mismatch(
          "a body of %d bytes arrived with %d".formatted(sizeBytes, body.getBodyLength()));
    }
    return body.readInt();
  }
}
