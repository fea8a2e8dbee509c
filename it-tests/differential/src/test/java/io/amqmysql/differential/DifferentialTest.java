package io.amqmysql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.differential.model.Finding;
import io.amqmysql.differential.run.Theatre;
import io.amqmysql.differential.story.Story;
import io.amqmysql.support.Project;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A minute of the judge, and the stories that it has found. Paste new ones here. */
class DifferentialTest {
  private static final Duration LIMIT = Duration.ofSeconds(35);

  private static Theatre theatre;

  @BeforeAll
  static void open() throws Exception {
    theatre = new Theatre(Project.adapterJar());
  }

  @AfterAll
  static void close() throws Exception {
    theatre.close();
  }

  /** The broker has rare races of its own, so a story counts as failed if it fails twice. */
  @Test
  void drawnStoriesPass() throws Exception {
    var campaign = new Campaign(theatre, 4, Project.file("target/differential/test"), System.out);
    campaign.judge(Differential.drawn("1-60"), LIMIT);
    campaign.sumUp();

    assertThat(campaign.features()).containsKey("restart");
    for (Campaign.Failure failure : campaign.failed()) {
      passes("# seed " + failure.name() + "\n" + failure.story());
    }
  }

  /** The broker's own fault, on both stores, shows that a loss gets through to the verdict. */
  @Test
  void aLossIsFound() throws Exception {
    Verdict verdict =
        Verdict.on(
            Story.parse(
                """
                broker subscriberCursor=store offlineCursors=off
                subscribe name=s1 to=t.a
                send to=t.a count=2
                """),
            theatre);

    assertThat(verdict.faults).first().extracting(Finding::kind).isEqualTo(Finding.Kind.LOST);
  }

  @Test
  void acksFromASpooledCursorHold() throws Exception {
    passes(
        """
        broker subscriberCursor=file systemMemory=160
        subscribe name=s2 to=t.a
        send to=t.a count=23 size=6000
        restart
        """);
  }

  @Test
  void aSubscriptionThatWasRefusedOnceGetsItsMessages() throws Exception {
    passes(
        """
        broker
        subscribe name=s3 to=t.a refuse=subscription
        send to=t.a
        """);
  }

  @Test
  void aBridgesResendDoesNotComeAfterARestart() throws Exception {
    passes(
        """
        broker
        send to=q.b origin=bridge lose=restart
        """);
  }

  @Test
  void aQueueWithOnlyAPreparedAckIsNotCollected() throws Exception {
    passes(
        """
        broker
        send to=q.a
        xa name=x1 from=q.a
        restart
        collect
        restart
        """);
  }

  @Test
  void anAsynchronousSendIsKeptWhenTheBrokersTransactionIsRefused() throws Exception {
    passes(
        """
        broker virtual=transacted
        send to=VirtualTopic.v mode=async refuse=first
        """);
  }

  @Test
  void aQueueCanBeRemovedAfterItsCollectionWasRefused() throws Exception {
    passes(
        """
        broker
        drain from=q.b
        collect refuse=destination
        send to=q.a,q.b
        remove from=q.b
        """);
  }

  @Test
  void aRecoveredCopyKeepsItsDestination() throws Exception {
    passes(
        """
        broker virtual=keepDestination
        xa name=x to=VirtualTopic.v
        restart
        """);
  }

  @Test
  void aSpooledAckFindsItsTopicAmongAWildcards() throws Exception {
    passes(
        """
        broker subscriberCursor=file systemMemory=64 flowControl=off
        subscribe name=s1 to=t.*
        send to=t.a count=12 size=6000
        send to=t.b count=12 size=6000
        restart
        """);
  }

  @Test
  void aCopyOfAStoredMessageDoesNotWaitBehindAVmCursor() throws Exception {
    passes(
        """
        broker queueCursor=vm
        send to=q.a count=2
        copy from=q.a to=q.b count=2
        restart
        copy from=q.b to=q.a count=2
        """);
  }

  @Test
  void aReplayedBranchReachesASubscriberThatCameLater() throws Exception {
    passes(
        """
        broker
        xa name=x to=t.a count=2 via=failover
        subscribe name=s2 to=t.a
        xa name=y to=q.a
        resolve name=y lose=request
        """);
  }

  @Test
  void aSecondCopyOfAReturnedMessageDoesNotWaitForARestart() throws Exception {
    passes(
        """
        broker
        send to=q.a
        copy from=q.a to=q.b
        replay from=q.a
        copy from=q.a to=q.b
        """);
  }

  private static void passes(String story) throws Exception {
    Verdict verdict = Verdict.on(Story.parse(story), theatre);
    assertThat(verdict.passed()).as("%s%n%s", verdict, verdict.ours.log()).isTrue();
  }
}
