package io.amqmysql.faults;

import io.amqmysql.MySqlPersistenceAdapter;
import io.amqmysql.support.Database;
import io.amqmysql.support.EmbeddedBroker;
import io.amqmysql.support.Store;
import io.amqmysql.support.TcpProxy;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** The two ways to tell the adapter where its database is. */
enum Wiring {
  URL,
  DATA_SOURCE;

  MySqlPersistenceAdapter adapter(Database database, String url) {
    if (this == DATA_SOURCE) {
      return adapterOn(pool(database, url));
    }
    return adapterAs(new Database.Account(database.user(), database.password()), url);
  }

  static MySqlPersistenceAdapter adapterAs(Database.Account account, String url) {
    var adapter = withShortLease();
    adapter.setUrl(url);
    adapter.setUsername(account.user());
    adapter.setPassword(account.password());
    return adapter;
  }

  EmbeddedBroker start(Database database, String url) throws Exception {
    return EmbeddedBroker.start(
        service -> {
          service.setSchedulerSupport(true);
          service.setPersistenceAdapter(adapter(database, url));
        });
  }

  static MySqlPersistenceAdapter adapterOn(DataSource pool) {
    var adapter = withShortLease();
    adapter.setDataSource(pool);
    return adapter;
  }

  static BasicDataSource pool(Database database, String url) {
    var pool = new BasicDataSource();
    pool.setUrl(url);
    pool.setUsername(database.user());
    pool.setPassword(database.password());
    return pool;
  }

  /** A URL through the proxy, which can then read the requests. */
  static String readableBy(TcpProxy proxy, Database database) {
    String url = database.urlVia(proxy.port());
    return url + (url.contains("?") ? "&" : "?") + TcpProxy.PLAIN_TEXT;
  }

  private static MySqlPersistenceAdapter withShortLease() {
    var adapter = new MySqlPersistenceAdapter();
    adapter.setLeaseMillis(Store.TEST_LEASE_MILLIS);
    return adapter;
  }
}
