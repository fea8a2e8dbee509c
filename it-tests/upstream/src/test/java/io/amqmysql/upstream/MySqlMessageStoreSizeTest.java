package io.amqmysql.upstream;

import org.apache.activemq.store.AbstractMessageStoreSizeTest;
import org.apache.activemq.store.MessageStore;
import org.apache.activemq.store.PersistenceAdapter;
import org.junit.Rule;

public class MySqlMessageStoreSizeTest extends AbstractMessageStoreSizeTest {
  @Rule public final StoreUnderTest store = new StoreUnderTest();

  private PersistenceAdapter adapter;
  private MessageStore messages;

  @Override
  protected void initStore() throws Exception {
    adapter = store.newAdapter();
    adapter.start();
    messages = adapter.createQueueMessageStore(destination);
  }

  @Override
  protected void destroyStore() throws Exception {
    adapter.stop();
  }

  @Override
  protected MessageStore getMessageStore() {
    return messages;
  }
}
