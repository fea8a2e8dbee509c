package io.amqmysql.tables;

/** All tables under one prefix. */
public final class Tables {
  public final StoreTable store;
  public final Schema schema;
  public final MarkerRow marker;
  public final MessagePages pages;
  public final CheckpointTable checkpoints;
  public final DestinationTable destinations;
  public final SubscriptionTable subscriptions;
  public final ProducerTable producers;
  public final PreparedTable prepared;
  public final JobTable jobs;
  final MessageTable messages;

  public Tables(TablePrefix prefix) {
    store = new StoreTable(prefix);
    schema = new Schema(prefix, store);
    marker = new MarkerRow(prefix);
    pages = new MessagePages(prefix);
    checkpoints = new CheckpointTable(prefix);
    destinations = new DestinationTable(prefix);
    subscriptions = new SubscriptionTable(prefix);
    producers = new ProducerTable(prefix);
    prepared = new PreparedTable(prefix);
    jobs = new JobTable(prefix);
    messages = new MessageTable(prefix);
  }
}
