package io.amqmysql.differential.run;

import io.amqmysql.differential.model.Copy;
import io.amqmysql.differential.model.Model;
import io.amqmysql.differential.model.Outcome;
import io.amqmysql.differential.model.Referee;
import io.amqmysql.differential.story.Step;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.PrintStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;
import org.jspecify.annotations.Nullable;

/**
 * What the clients of one run share: the broker, the model, and the trouble of the current step.
 */
final class Stage {
  private static final int REFUSAL_MILLIS = 400;
  private static final int GATHERED_ACKS_MILLIS = 35;

  final Site site;
  final Model model;
  final Referee referee;
  final Links links;
  final PrintStream log;

  /** How each message looked, by its history. */
  final Map<String, String> looks = new HashMap<>();

  final List<String> deliveries = new ArrayList<>();
  int step;
  private @Nullable CompletableFuture<?> refusal;
  private boolean halted;

  Stage(Site site, Step config, PrintStream log) {
    this.site = site;
    this.log = log;
    model = new Model(config);
    referee = new Referee(model);
    links = new Links(site.plot.port());
  }

  Optional<Copy> delivered(String reader, Message message, String selector) throws JMSException {
    String label = Messages.label(message);
    log.println("   " + reader + " gets " + label);
    deliveries.add(reader + " " + label);
    Optional<Copy> copy = referee.delivered(reader, label, selector, message.getJMSRedelivered());
    if (copy.isPresent() && copy.get().isUnique()) {
      looks.put(copy.get().history(), Messages.look(message));
    }
    return copy;
  }

  /** Makes the broker lose this call, or its reply, if the step says so. */
  void lose(Step step, String call, int letPass) throws IOException {
    if (step.has("lose")) {
      site.broker()
          .ask(
              Step.of("lose").with("of", call).with("lose", step.text("lose")).with("at", letPass));
    }
  }

  /** MySQL refuses these changes until the step ends, or for a moment if that holds it up. */
  void refuse(String change) throws IOException, SQLException {
    site.broker().holds("flush");
    model.flushed();
    model.refusing(true);
    site.plot.tables().refuse(change, Messages.label(step, 0));
    refusal =
        CompletableFuture.runAsync(
            this::allow, CompletableFuture.delayedExecutor(REFUSAL_MILLIS, TimeUnit.MILLISECONDS));
  }

  private void allow() {
    try {
      site.plot.tables().allow();
    } catch (SQLException e) {
      throw new IllegalStateException("The refusal could not be lifted", e);
    }
  }

  boolean isRefusing() {
    return refusal != null;
  }

  /** What a failed call leaves its client knowing. Only a refusal excuses a failure. */
  Outcome excuse(Exception failure, @Nullable ActiveMQConnection connection) throws Exception {
    if (!isRefusing()) {
      throw failure;
    }
    log.println("   failed: " + failure);
    recover();
    return halted || connection == null || !Links.answers(connection)
        ? Outcome.UNKNOWN
        : Outcome.ABSENT;
  }

  private void recover() throws IOException {
    allow();
    halted |= site.broker().holds("flush");
  }

  /** True if the store halted, and the broker has started again. */
  boolean endRefusal() throws IOException, InterruptedException {
    Thread.sleep(GATHERED_ACKS_MILLIS);
    if (refusal != null) {
      refusal.cancel(false);
      refusal = null;
    }
    recover();
    model.refusing(false);
    boolean restarted = halted;
    halted = false;
    return restarted;
  }
}
