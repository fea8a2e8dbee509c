package io.amqmysql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.amqmysql.differential.model.Finding;
import io.amqmysql.differential.model.Finding.Kind;
import io.amqmysql.differential.run.Side;
import io.amqmysql.differential.story.Story;
import java.util.Set;
import org.junit.jupiter.api.Test;

class KnownFaultTest {
  @Test
  void aLossThatKahaDbIsExcusedIsAFaultOnThisStoreAlsoAfterAnImport() {
    Story story =
        Story.parse(
            """
            broker start=kahadb
            send to=q.a count=2
            xa name=x from=q.a take=2
            restart
            resolve name=x
            send to=q.a count=5
            import
            """);
    var lost = new Finding(Kind.LOST, 7, "q.a", "m5.4", Set.of("resolved on KahaDB"));

    assertThat(KnownFault.explaining(lost, story, Side.KAHADB))
        .contains(KnownFault.COUNTS_A_RECOVERED_ACK_TWICE);
    assertThat(KnownFault.explaining(lost, story, Side.MYSQL)).isEmpty();
  }

  @Test
  void aBranchThatEndedBeforeTheRestartExplainsNothing() {
    Story story = Story.parse("broker\nxa name=x from=q.a\nresolve name=x\nrestart");
    var lost = new Finding(Kind.LOST, 4, "q.a", "", Set.of());

    assertThat(KnownFault.explaining(lost, story, Side.KAHADB)).isEmpty();
  }

  @Test
  void aHangIsThisStoresFromTheImportOn() {
    Story story =
        Story.parse(
            "broker start=kahadb subscriberCursor=file\nsend to=t.a ttl=1\nrestart\nimport");

    assertThat(KnownFault.explaining(hangAt(2), story, Side.MYSQL))
        .contains(KnownFault.START_DEADLOCKS_ON_EXPIRY);
    assertThat(KnownFault.explaining(hangAt(3), story, Side.MYSQL)).isEmpty();
    assertThat(KnownFault.explaining(hangAt(4), story, Side.MYSQL)).isEmpty();
  }

  private static Finding hangAt(int step) {
    return new Finding(Kind.HANGS, step, "", "", Set.of());
  }
}
