package io.amqmysql.upstream.slow;

import io.amqmysql.upstream.StoreUnderTest;
import junit.framework.Test;
import org.apache.activemq.store.MessagePriorityTest;
import org.apache.activemq.store.PersistenceAdapter;

public class MySqlMessagePriorityTest extends MessagePriorityTest {
  private final StoreUnderTest store = new StoreUnderTest();

  public static Test suite() {
    return suite(MySqlMessagePriorityTest.class);
  }

  @Override
  public void runBare() throws Throwable {
    store.run(super::runBare);
  }

  @Override
  protected PersistenceAdapter createPersistenceAdapter(boolean delete) throws Exception {
    return store.newAdapter();
  }
}
