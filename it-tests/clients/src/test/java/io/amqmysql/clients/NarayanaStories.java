package io.amqmysql.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.amqmysql.support.Broker;
import io.amqmysql.support.Database;
import io.amqmysql.support.Stories;
import io.amqmysql.support.Wait;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.junit.jupiter.api.function.Executable;

record NarayanaStories(Broker broker, Database database, Path transactionLog) {
  void addTo(Stories stories) {
    stories.add("Narayana: recovery commits one prepared move, and undoes another", this::recovery);
  }

  private Executable recovery() throws Exception {
    var transactions = Narayana.start(transactionLog);
    var done = broker.queue("xa.done");
    broker.queue("xa.early").send("committed before the kill");
    broker.queue("xa.agreed").send("committed by recovery");
    broker.queue("xa.refused").send("rolled back by recovery");

    var prompt = new SlowVoter();
    prompt.vote(true);
    prepareMove(transactions, "xa.early", prompt).get();
    var agreeing = new SlowVoter();
    var refusing = new SlowVoter();
    var agreed = prepareMove(transactions, "xa.agreed", agreeing);
    var refused = prepareMove(transactions, "xa.refused", refusing);

    return () -> {
      // The connections died with the broker, so neither outcome reaches it.
      agreeing.vote(true);
      refusing.vote(false);
      agreed.get();
      assertThatThrownBy(refused::get).hasCauseInstanceOf(RollbackException.class);
      assertThat(database.column("SELECT destination FROM amq_transactions"))
          .containsExactlyInAnyOrder("xa.agreed", "xa.done", "xa.refused", "xa.done");
      assertThat(done.drain()).containsExactly("committed before the kill");
      assertThat(broker.queue("xa.agreed").drain()).isEmpty();
      assertThat(broker.queue("xa.refused").drain()).isEmpty();

      try (var connection = connect()) {
        var resource = connection.createXASession().getXAResource();
        Wait.untilAsserted(
            () -> {
              Narayana.recover(resource);
              assertThat(database.rows("SELECT * FROM amq_transactions")).isEmpty();
            });
      }
      assertThat(done.drain()).containsExactly("committed by recovery");
      assertThat(broker.queue("xa.agreed").drain()).isEmpty();
      assertThat(broker.queue("xa.refused").drain()).containsExactly("rolled back by recovery");
    };
  }

  /** Moves a message to xa.done on a new thread, and returns once the broker has prepared that. */
  private Future<Void> prepareMove(TransactionManager transactions, String from, SlowVoter voter)
      throws Exception {
    var session = connect().createXASession();
    var move =
        new FutureTask<Void>(
            () -> {
              transactions.begin();
              transactions.getTransaction().enlistResource(session.getXAResource());
              transactions.getTransaction().enlistResource(voter); // Enlisted last, so asked last.
              var message = session.createConsumer(session.createQueue(from)).receive();
              session.createProducer(session.createQueue("xa.done")).send(message);
              transactions.commit();
              return null;
            });
    new Thread(move, "move from " + from).start();
    Wait.until("the broker has prepared", () -> voter.wasAsked() || move.isDone());
    return move;
  }

  private XAConnection connect() throws JMSException {
    var connection = new ActiveMQXAConnectionFactory(broker.url()).createXAConnection();
    connection.start();
    return connection;
  }
}
