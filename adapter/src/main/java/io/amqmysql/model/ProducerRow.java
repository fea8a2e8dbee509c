package io.amqmysql.model;

/**
 * A producer's recent sends.
 *
 * @param slot its row, which passes to a newer producer once the table is full
 * @param recency grows with every update, across all producers
 */
public record ProducerRow(int slot, long recency, String producerId, Receipts receipts) {
  /** How many producers the table holds. */
  public static final int SLOTS = 4096;
}
