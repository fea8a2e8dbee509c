package io.amqmysql.tables;

import io.amqmysql.jdbc.Session;
import io.amqmysql.jdbc.Sql;
import io.amqmysql.model.ProducerMark;
import io.amqmysql.model.ProducerRow;
import io.amqmysql.model.Receipts;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Adds to {@code amq_producer} what another store knew of producers, while no broker runs. */
public final class ImportedReceipts {

  private ImportedReceipts() {}

  /** The statements to run. New producers take the free slots, and then the least recent ones. */
  public static List<Sql> write(Tables tables, Session session, List<ProducerMark> marks)
      throws SQLException {
    List<ProducerRow> stored = tables.producers.readAll(session);
    Set<Integer> used = stored.stream().map(ProducerRow::slot).collect(Collectors.toSet());
    Set<String> marked = marks.stream().map(ProducerMark::producerId).collect(Collectors.toSet());
    Iterator<Integer> slots =
        IntStream.concat(
                IntStream.range(0, ProducerRow.SLOTS).filter(slot -> !used.contains(slot)),
                stored.stream()
                    .filter(row -> !marked.contains(row.producerId()))
                    .mapToInt(ProducerRow::slot))
            .iterator();
    var rows = new HashMap<String, ProducerRow>();
    stored.stream()
        .filter(row -> marked.contains(row.producerId()))
        .forEach(row -> rows.put(row.producerId(), row));
    long recency = stored.stream().mapToLong(ProducerRow::recency).max().orElse(0);
    for (ProducerMark mark : marks) {
      ProducerRow known = rows.get(mark.producerId());
      if (known != null || slots.hasNext()) {
        int slot = known != null ? known.slot() : slots.next();
        Receipts receipts = (known != null ? known.receipts() : Receipts.NONE).with(mark);
        rows.put(mark.producerId(), new ProducerRow(slot, ++recency, mark.producerId(), receipts));
      }
    }
    return tables.producers.write(List.copyOf(rows.values()), session.maxPacketBytes());
  }
}
