package io.amqmysql.store;

import io.amqmysql.ledger.Ledger;
import java.util.concurrent.atomic.AtomicInteger;

/** What all of one adapter's stores work with. */
record Shared(
    Sequencer sequencer,
    RowCache cache,
    StoredRows rows,
    Ledger ledger,
    Resends resends,
    Bridges bridges,
    Transactions transactions,
    UnheardAcks unheardAcks,
    Sweeper sweeper,
    AtomicInteger lastId) {

  Object lock() {
    return sequencer.lock;
  }
}
