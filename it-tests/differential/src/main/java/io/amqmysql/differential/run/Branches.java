package io.amqmysql.differential.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.amqmysql.differential.model.Copy;
import io.amqmysql.differential.model.Finding;
import io.amqmysql.differential.model.Letter;
import io.amqmysql.differential.model.Outcome;
import io.amqmysql.differential.run.Senders.Sender;
import io.amqmysql.differential.story.Step;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;

/** The steps {@code xa} and {@code resolve}, done as a transaction manager would. */
final class Branches {
  private static final class Branch {
    final XATransactionId xid = new XATransactionId();
    final Map<Letter, List<Copy>> sends = new LinkedHashMap<>();
    final List<Copy> acks = new ArrayList<>();
    final Step step;
    final String reader;
    final boolean failover;

    /** A branch that receives has a connection of its own. The others share a producer. */
    @Nullable Reading reading;

    boolean prepared;
    boolean recovered;

    Branch(Step step, String reader) {
      this.step = step;
      this.reader = reader;
      failover = step.has("via") && reader.isEmpty();
      xid.setFormatId(1);
      xid.setGlobalTransactionId(UUID.randomUUID().toString().getBytes(UTF_8));
      xid.setBranchQualifier(step.text("name").getBytes(UTF_8));
    }

    List<Copy> copies() {
      var copies = new ArrayList<>(acks);
      sends.values().forEach(copies::addAll);
      return copies;
    }
  }

  private final Stage stage;
  private final Readers readers;
  private final Map<String, Branch> branches = new LinkedHashMap<>();
  private final Map<Boolean, Sender> shared = new HashMap<>();

  Branches(Stage stage, Readers readers) {
    this.stage = stage;
    this.readers = readers;
  }

  private Sender shared(boolean failover) throws JMSException {
    Sender sender = shared.get(failover);
    if (sender == null) {
      var connection = stage.links.connect(failover, true, "");
      sender = Sender.on(connection, ((XAConnection) connection).createXASession());
      shared.put(failover, sender);
    }
    return sender;
  }

  private XAResource resource(Branch branch) throws JMSException {
    return resource(
        branch.reading == null ? shared(branch.failover).session() : branch.reading.session);
  }

  private static XAResource resource(jakarta.jms.Session session) {
    return ((XASession) session).getXAResource();
  }

  /** With an empty reader, it only sends. */
  void begin(Step step, String reader) throws Exception {
    var branch = new Branch(step, reader);
    if (branches.putIfAbsent(step.text("name"), branch) != null) {
      return;
    }
    if (branch.failover) {
      String end = step.text("end");
      stage.lose(step, end.isEmpty() ? "prepare" : end.equals("commit") ? end : "send", 0);
    }
    try {
      work(branch);
    } catch (JMSException | XAException e) {
      stage.excuse(e, null);
      rollBackAfterFailure(branch);
      return;
    }
    switch (step.text("end")) {
      case "" -> prepare(branch);
      case "commit" -> commitInOnePhase(branch);
      case "rollback" -> resolve(step.with("outcome", "rollback"));
      default -> {}
    }
  }

  private void work(Branch branch) throws Exception {
    Step step = branch.step;
    Reading reading = branch.reader.isEmpty() ? null : readers.connect(branch.reader, step);
    branch.reading = reading;
    Sender sender =
        reading == null ? shared(branch.failover) : Sender.on(reading.connection, reading.session);
    XAResource resource = resource(branch);
    List<Letter> letters =
        step.has("to") ? Messages.letters(step, stage.step, "xa" + stage.step) : List.of();
    int take = step.number("take", 1);
    int half = (letters.size() + 1) / 2;
    resource.start(branch.xid, XAResource.TMNOFLAGS);
    for (int part = 0; part < 2; part++) {
      if (reading != null) {
        reading.take(part == 0 ? take - take / 2 : take / 2);
        branch.acks.addAll(reading.release());
      }
      for (Letter letter :
          part == 0 ? letters.subList(0, half) : letters.subList(half, letters.size())) {
        String to = step.text("to");
        branch.sends.put(
            letter, reading == null ? stage.model.route(letter, to) : reading.route(letter, to));
        sender.send(to, Messages.create(sender.session(), step, letter), letter, 0);
      }
      if (part == 0 && step.has("split")) {
        boolean suspends = step.is("split", "suspend");
        resource.end(branch.xid, suspends ? XAResource.TMSUSPEND : XAResource.TMSUCCESS);
        resource.start(branch.xid, suspends ? XAResource.TMRESUME : XAResource.TMJOIN);
      }
    }
    resource.end(branch.xid, XAResource.TMSUCCESS);
    for (Copy copy : branch.copies()) {
      copy.mark("xa");
      if (step.has("split")) {
        copy.mark("split");
      }
    }
  }

  /** False if nothing is left to resolve. */
  private boolean prepare(Branch branch) throws Exception {
    try {
      branch.prepared = resource(branch).prepare(branch.xid) == XAResource.XA_OK;
    } catch (XAException e) {
      // A failover client repeats a prepare whose reply was lost, and the broker objects.
      branch.prepared = branch.failover && e.errorCode == XAException.XAER_PROTO;
      if (!branch.prepared) {
        stage.excuse(e, null);
        rollBackAfterFailure(branch);
        return false;
      }
    }
    if (!branch.prepared) {
      settle(branch, Outcome.CONFIRMED);
    }
    return branch.prepared;
  }

  private void commitInOnePhase(Branch branch) throws Exception {
    Outcome outcome = Outcome.CONFIRMED;
    var connection =
        branch.reading == null ? shared(branch.failover).connection() : branch.reading.connection;
    try {
      resource(branch).commit(branch.xid, true);
    } catch (XAException e) {
      outcome =
          branch.failover && branch.step.has("lose")
              ? Senders.outcomeOfLostCommit(branch.step)
              : stage.excuse(e, connection);
    }
    settle(branch, outcome);
  }

  private void rollBackAfterFailure(Branch branch) throws Exception {
    if (branch.reading != null) {
      branch.acks.addAll(branch.reading.release());
    }
    finishElsewhere(branch, false);
    settle(branch, Outcome.ABSENT);
  }

  void resolve(Step step) throws Exception {
    Branch branch = branches.get(step.text("name"));
    boolean commits = !step.has("outcome");
    if (branch == null || (commits && !branch.prepared && !prepare(branch))) {
      return;
    }
    boolean loses = commits && step.has("lose") && step.verb().equals("resolve");
    XAResource resource = loses ? resource(shared(true).session()) : resource(branch);
    boolean known =
        !branch.prepared || List.of(resource.recover(XAResource.TMSTARTRSCAN)).contains(branch.xid);
    if (!known && branch.copies().stream().anyMatch(Copy::isCertain)) {
      stage.referee.report(Finding.Kind.LOST, "", "the prepared branch " + step.text("name"));
    }
    try {
      if (loses) {
        stage.lose(step, "commit", 0);
      }
      finish(resource, branch, commits, loses || !known);
    } catch (XAException e) {
      stage.excuse(e, null);
      finishElsewhere(branch, commits);
    }
    settle(branch, commits ? Outcome.CONFIRMED : Outcome.ABSENT);
  }

  private static void finish(XAResource resource, Branch branch, boolean commits, boolean mayBeOver)
      throws XAException {
    try {
      if (commits) {
        resource.commit(branch.xid, false);
      } else {
        resource.rollback(branch.xid);
      }
    } catch (XAException e) {
      if (!mayBeOver || e.errorCode != XAException.XAER_NOTA) {
        throw e;
      }
    }
  }

  private void finishElsewhere(Branch branch, boolean commits) throws JMSException, XAException {
    var connection = stage.links.connect(false, true, "");
    finish(resource(((XAConnection) connection).createXASession()), branch, commits, true);
    stage.links.close(connection);
  }

  private void settle(Branch branch, Outcome outcome) {
    branches.remove(branch.step.text("name"));
    disconnect(branch);
    stage.model.ack(branch.acks, outcome);
    var copies = new ArrayList<Copy>();
    branch.sends.forEach(
        (letter, made) -> copies.addAll(stage.model.reroute(made, letter, branch.step.text("to"))));
    stage.model.commit(copies, outcome);
    if (branch.recovered) {
      stage.model.markAll("beside a recovered branch");
      if (stage.site.onKahaDb()) {
        stage.model.markAll("resolved on KahaDB");
      }
    }
  }

  private void disconnect(Branch branch) {
    if (branch.reading != null) {
      branch.reading.abandon();
      branch.reading = null;
    }
  }

  /**
   * Closes the consumers on this reader, which rolls back their branches unless they are prepared.
   */
  void release(String reader) {
    for (Branch branch : List.copyOf(branches.values())) {
      if (branch.reader.equals(reader) && branch.reading != null) {
        branch.acks.forEach(copy -> copy.mark("its consumer closed"));
        disconnect(branch);
        if (!branch.prepared) {
          settle(branch, Outcome.ABSENT);
        }
      }
    }
  }

  /** A branch survives if it is prepared, or if its failover client replays it. */
  void brokerRestarted() {
    for (Branch branch : List.copyOf(branches.values())) {
      disconnect(branch);
      branch.recovered = branch.prepared;
      if (branch.prepared || branch.failover) {
        branch.copies().forEach(copy -> copy.mark(branch.prepared ? "recovered" : "replayed xa"));
      } else {
        settle(branch, Outcome.ABSENT);
      }
    }
    dropPlain();
  }

  /** Closes the shared connection, which may have broken, and so rolls back its open branches. */
  void dropPlain() {
    Sender plain = shared.remove(false);
    if (plain != null) {
      stage.links.close(plain.connection());
    }
    for (Branch branch : List.copyOf(branches.values())) {
      if (!branch.prepared && !branch.failover && branch.reading == null) {
        settle(branch, Outcome.ABSENT);
      }
    }
  }

  /** The copies that commits would still deliver. */
  List<Copy> pendingSends() {
    var copies = new ArrayList<Copy>();
    branches.values().forEach(branch -> branch.sends.values().forEach(copies::addAll));
    return copies;
  }

  void commitAll() throws Exception {
    for (String name : List.copyOf(branches.keySet())) {
      resolve(Step.of("resolve").with("name", name));
    }
  }
}
