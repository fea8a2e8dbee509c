package io.amqmysql.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.support.Texts;
import io.amqmysql.support.Wait;
import jakarta.jms.Session;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Tables that an earlier release's faults, or a delete by hand, have left in disorder. */
class EarlierDamageTest extends OnEmbeddedBroker {
  @Test
  void aCountThatIsTooLowStrandsNothing() throws Exception {
    var broker = start();
    var prices = broker.topic("prices");
    var shop = prices.subscribe("shop");
    String[] texts = Texts.numbered("m", 300);
    prices.send(texts);
    broker.stop();
    database.execute("UPDATE amq_checkpoint SET messages = 1 WHERE subscription_id > 0");
    broker.start();

    try (var receiver = shop.receiver(asynchronous(broker), Session.AUTO_ACKNOWLEDGE)) {
      receiver.take(1);
      Wait.until("the broker stands down", broker.service()::isSlave);
    }
    Wait.until("the broker comes back", () -> !broker.service().isSlave());

    Expect.exactly(shop, Arrays.copyOfRange(texts, 1, texts.length));
    database.awaitNoRows();
  }

  @Test
  void aQueueThatOutlastsItsCountHaltsTheStoreAndTheNextStartRecounts() throws Exception {
    var broker = start();
    var orders = broker.queue("orders");
    orders.send("a", "b", "c", "d");
    broker.stop();
    database.execute("UPDATE amq_checkpoint SET messages = 1");
    broker.start();

    try (var receiver = asynchronous(broker).queue("orders").receiver(Session.AUTO_ACKNOWLEDGE)) {
      assertThat(receiver.receive(1)).containsExactly("a");
      Wait.until("the broker stands down", broker.service()::isSlave);
    }
    Wait.until("the broker comes back", () -> !broker.service().isSlave());

    Expect.exactly(orders, "b", "c", "d");
  }

  @Test
  void rowsDeletedByHandAreRecountedOnceTheGapIsMet() throws Exception {
    var broker = start();
    var orders = broker.queue("orders");
    orders.send("a", "b", "c", "d");
    broker.stop();
    database.execute("DELETE FROM amq_message WHERE body = 'b'");
    broker.start();
    assertThat(orders.receive(2)).containsExactly("a", "c");

    broker.restart();

    Wait.until("the recount", () -> database.number("SELECT messages FROM amq_backlog") == 1);
    Expect.exactly(orders, "d");
  }

  @Test
  void aSubscribersRecountCorrectsItsTopicsCountToo() throws Exception {
    var broker = start();
    var prices = broker.topic("prices");
    prices.subscribe("shop");
    prices.send("gone");
    broker.stop();
    database.execute("DELETE FROM amq_message WHERE body = 'gone'");
    database.execute("UPDATE amq_checkpoint SET messages = 0 WHERE subscription_id > 0");

    broker.start();

    Wait.until("the recount", () -> database.number("SELECT SUM(messages) FROM amq_backlog") == 0);
  }

  @Test
  void rowsWithoutADestinationTurnUpInNoOther() throws Exception {
    var broker = start();
    broker.queue("orders").send("stray");
    broker.stop();
    database.execute(
        "UPDATE amq_message SET destination_id = destination_id + 1 WHERE body = 'stray'");
    broker.start();

    Expect.nothing(broker.queue("made later"));
    broker.restart();

    Expect.nothing(broker.queue("made later"));
    assertThat(database.messageRows()).isOne();
  }

  @Test
  void destinationsThatWereMadeAnewDeliverTheirEarlierMessages() throws Exception {
    var broker = start();
    var orders = broker.queue("orders");
    var shop = broker.topic("prices").subscribe("shop");
    var both = broker.queue("orders,topic://prices");
    both.send("earlier");
    broker.stop();
    // Hidden from one start.
    database.execute("CREATE TABLE hidden AS SELECT * FROM amq_destination");
    database.execute("DELETE FROM amq_destination");
    broker.start();
    shop.register();
    both.send("later");
    broker.stop();
    database.execute("INSERT INTO amq_destination SELECT * FROM hidden");

    broker.start();

    Expect.inAnyOrder(orders, "earlier", "later");
    Expect.inAnyOrder(shop, "earlier", "later");
    database.awaitNoRows();
  }
}
