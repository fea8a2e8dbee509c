package io.amqmysql.transfer;

import static io.amqmysql.transfer.KahaIndex.field;

import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.Receipts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.activemq.ActiveMQMessageAuditNoSync;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.store.kahadb.KahaDBStore;
import org.apache.activemq.store.kahadb.MessageDatabase;
import org.apache.activemq.util.BitArrayBin;

/** The recent sends by which KahaDB recognises what a failover client sends again. */
final class KahaAudit {
  private final ActiveMQMessageAuditNoSync audit;

  KahaAudit(KahaDBStore store) throws ReflectiveOperationException {
    Object metadata = field(MessageDatabase.class, "metadata").get(store);
    audit =
        (ActiveMQMessageAuditNoSync)
            field(metadata.getClass(), "producerSequenceIdTracker").get(metadata);
  }

  /**
   * One mark for each run of consecutive sends.
   *
   * @param crashed then a producer's last send may have reached only some of its destinations
   */
  List<ProducerMark> read(boolean crashed) throws ReflectiveOperationException {
    var marks = new ArrayList<ProducerMark>();
    var byProducer = (Map<?, ?>) field(ActiveMQMessageAuditNoSync.class, "map").get(audit);
    for (Map.Entry<?, ?> producer : byProducer.entrySet()) {
      var sends = (BitArrayBin) producer.getValue();
      long last = sends.getLastSetIndex() - (crashed ? 1 : 0);
      // Below its window, it takes every send for seen.
      long first = Math.max(0, field(BitArrayBin.class, "longFirstIndex").getLong(sends));
      for (long sequence = first; sequence <= last; sequence++) {
        if (!sends.getBit(sequence)) {
          first = sequence + 1;
        } else if (sequence == last || !sends.getBit(sequence + 1)) {
          marks.add(
              new ProducerMark((String) producer.getKey(), sequence, Receipts.EVERYWHERE, first));
        }
      }
    }
    return marks;
  }

  /** KahaDB keeps only the latest producers, so give those last. */
  void write(List<ProducerMark> marks) {
    for (ProducerMark mark : marks) {
      // Parsing a producer's id gives one that prints differently.
      var producer =
          new ProducerId() {
            @Override
            public String toString() {
              return mark.producerId();
            }
          };
      audit.isDuplicate(new MessageId(producer, mark.sequence()));
    }
    audit.setModified(true);
  }
}
