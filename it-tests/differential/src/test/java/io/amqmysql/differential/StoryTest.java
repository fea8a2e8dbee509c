package io.amqmysql.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.amqmysql.differential.story.Generator;
import io.amqmysql.differential.story.Story;
import org.junit.jupiter.api.Test;

class StoryTest {
  @Test
  void aSeedAlwaysGivesTheSameStoryAndItsTextReadsBack() {
    for (int seed = 0; seed < 300; seed++) {
      assertThat(Story.parse(Generator.story(seed).toString())).isEqualTo(Generator.story(seed));
    }
  }

  @Test
  void aSlipIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Story.parse("broker\nsend to=q.a mode=asnyc"))
        .withMessageContaining("mode=asnyc")
        .withMessageContaining("async|commit|rollback");
  }

  @Test
  void shrinkingKeepsJustWhatTheFailureNeeds() throws Exception {
    Story story =
        Story.parse(
            """
            broker version=5 cache=off memory=24
            send to=q.b count=3
            send to=q.a count=40 size=600 mode=async
            drain from=q.b
            restart
            receive from=q.a count=2
            """);

    Story shrunk =
        Shrinker.shrink(
            story,
            shorter ->
                shorter.broker().has("memory")
                    && shorter.does("restart")
                    && shorter.any(step -> step.number("count", 0) >= 10));

    assertThat(shrunk).hasToString("broker memory=24\nsend to=q.a count=10\nrestart\n");
  }
}
