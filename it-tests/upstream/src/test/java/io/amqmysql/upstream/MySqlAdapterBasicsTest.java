package io.amqmysql.upstream;

import org.apache.activemq.store.PersistenceAdapter;
import org.apache.activemq.store.PersistenceAdapterTestSupport;

public class MySqlAdapterBasicsTest extends PersistenceAdapterTestSupport {
  private final StoreUnderTest store = new StoreUnderTest();

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected PersistenceAdapter createPersistenceAdapter(boolean delete) throws Exception {
    return store.newAdapter();
  }
}
