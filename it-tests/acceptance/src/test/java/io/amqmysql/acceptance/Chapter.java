package io.amqmysql.acceptance;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;

/** Stories that share one broker, each on destinations of its own. Each leaves no row behind. */
abstract class Chapter {
  final Broker broker;
  final Database database;
  final Rows rows;

  Chapter(Broker broker, Database database) {
    this.broker = broker;
    this.database = database;
    rows = new Rows(database);
  }

  abstract void addTo(Stories stories);
}
