package io.amqmysql.differential;

import io.amqmysql.differential.model.Finding;
import io.amqmysql.differential.model.Finding.Kind;
import io.amqmysql.differential.run.Side;
import io.amqmysql.differential.story.Names;
import io.amqmysql.differential.story.Story;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The findings that are not this store's doing. docs/differential-testing.md lists them too. */
enum KnownFault {
  COLLECTED_UNDER_A_BRANCH(
      Owner.KAHADB, "A queue is collected as inactive while an XA branch has work for it."),
  REPLAY_TAKEN_FOR_A_RESEND(
      Owner.KAHADB,
      "It keeps one highest number for each producer, and drops a replayed branch below that."),
  RECOVERED_BRANCH_UPSETS_PAGING(
      Owner.KAHADB,
      "After a recovered branch's outcome, the queue's read position can skip or repeat messages."),
  PAGES_WHAT_OTHERS_HOLD(
      Owner.KAHADB,
      "It pages a subscriber from a position, without asking which of the later rows it is owed."),
  TRANSACTED_VIRTUAL_TOPIC_DROPS_JOB(
      Owner.KAHADB,
      "Its scheduler drops a job whose send fails, as one to a transacted virtual topic always does."),
  RECOVERED_BRANCH_MISSES_CURSOR(
      Owner.BROKER,
      "A vm or file cursor reads the store only at the start, and misses a recovered branch's outcome."),
  XA_ACK_MEETS_SPOOLED_CURSOR(
      Owner.BROKER,
      "The commit of a subscriber's XA ack reports an error if the subscriber's cursor has spooled to disk."),
  SPOOLED_EXPIRY_IS_NOT_ACKED(
      Owner.BROKER,
      "On 5.18 a subscriber's file cursor makes a dead letter of an expired message and does not ack it."),
  FLOW_CONTROL_ANSWERS_EARLY(
      Owner.BROKER,
      "If flow control puts off several copies of a send, the first to go answers, and the next send overtakes the rest."),
  EXPIRY_SCAN_OVERTAKES(
      Owner.BROKER, "A queue's expiry scan pages in and dispatches beside the queue's own thread.");

  /** A fault of the broker shows on any store. */
  private enum Owner {
    KAHADB,
    BROKER
  }

  private final Owner owner;
  private final String reason;

  KnownFault(Owner owner, String reason) {
    this.owner = owner;
    this.reason = reason;
  }

  String reason() {
    return (owner == Owner.KAHADB ? "(KahaDB) " : "(the broker) ") + reason;
  }

  /** KahaDB's faults also show between an export and an import, and a loss there shows later. */
  static Optional<KnownFault> explaining(Finding finding, Story story, Side side) {
    boolean metKahaDb =
        side == Side.KAHADB
            || story.isOnKahaDbAt(finding.step())
            || has(finding, "resolved on KahaDB");
    return Arrays.stream(values())
        .filter(
            fault -> (metKahaDb || fault.owner == Owner.BROKER) && fault.explains(finding, story))
        .findFirst();
  }

  private boolean explains(Finding finding, Story story) {
    boolean missing = is(finding, Kind.LOST, Kind.WITHHELD, Kind.TABLES);
    return switch (this) {
      case COLLECTED_UNDER_A_BRANCH -> missing && has(finding, "collection", "xa");
      case REPLAY_TAKEN_FOR_A_RESEND -> missing && has(finding, "via=failover", "xa");
      case RECOVERED_BRANCH_UPSETS_PAGING ->
          !Names.isSubscription(finding.reader()) && has(finding, "beside a recovered branch");
      case PAGES_WHAT_OTHERS_HOLD ->
          Names.isSubscription(finding.reader())
              && is(finding, Kind.STRAY, Kind.CAME_BACK, Kind.DOUBLED);
      case TRANSACTED_VIRTUAL_TOPIC_DROPS_JOB ->
          missing && story.broker().is("virtual", "transacted") && has(finding, "delay");
      case RECOVERED_BRANCH_MISSES_CURSOR ->
          !hasStoreCursor(finding, story)
              && is(finding, Kind.WITHHELD, Kind.DISORDERED)
              && has(finding, "beside a recovered branch");
      case XA_ACK_MEETS_SPOOLED_CURSOR ->
          is(finding, Kind.FAILED)
              && finding.detail().contains("POST COMMIT FAILED")
              && story.any(
                  step -> step.verb().equals("xa") && Names.isSubscription(step.text("from")))
              && (story.broker().is("subscriberCursor", "file")
                  || story.any(step -> step.has("persistent")));
      case SPOOLED_EXPIRY_IS_NOT_ACKED ->
          story.broker().is("version", "5")
              && story.broker().is("subscriberCursor", "file")
              && Names.isDead(finding.reader())
              && is(finding, Kind.CAME_BACK, Kind.DOUBLED, Kind.TABLES)
              && has(finding, "ttl");
      case FLOW_CONTROL_ANSWERS_EARLY ->
          is(finding, Kind.DISORDERED)
              && !story.broker().has("flowControl")
              && (Names.VIRTUAL_QUEUES.contains(finding.reader())
                  || story.mentions(Names.COMPOSITE)
                  || story.mentions(","));
      case EXPIRY_SCAN_OVERTAKES ->
          !Names.isSubscription(finding.reader())
              && story.broker().has("expiryScan")
              && is(finding, Kind.DISORDERED);
    };
  }

  private static boolean hasStoreCursor(Finding finding, Story story) {
    String cursor = Names.isSubscription(finding.reader()) ? "subscriberCursor" : "queueCursor";
    return !story.broker().text(cursor).matches("vm|file");
  }

  private static boolean is(Finding finding, Kind... kinds) {
    return List.of(kinds).contains(finding.kind());
  }

  private static boolean has(Finding finding, String... marks) {
    return finding.marks().containsAll(List.of(marks));
  }
}
