package io.amqmysql.faults.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

class TortureTest {
  private static final List<Fault> ALL = List.of(Fault.values());

  @Test
  void oneOfEachFaultViolatesNothing() throws Exception {
    var run = new Run(StoreUnderTest.MYSQL, 1, ALL.size(), ALL);
    var result = run.execute(LoggerFactory.getLogger(TortureTest.class)::info);
    assertThat(result.violations()).as("see %s", result.history()).isEmpty();
  }

  @Test
  void aSeedChoosesTheOrderOfTheFaults() {
    var runs = Torture.parse(List.of("--seeds", "7,7,8", "--faults", "20"));
    assertThat(runs.get(0).plan())
        .hasSize(20)
        .containsAll(ALL)
        .isEqualTo(runs.get(1).plan())
        .isNotEqualTo(runs.get(2).plan());
  }

  @ParameterizedTest
  @CsvSource({
    "--store h2, is not in",
    "--only flood, kill-master",
    "--faults -1, Expected a number",
    "--seeds, needs a value",
    "--fast yes, no option --fast"
  })
  void badArgumentsAreExplained(String arguments, String explanation) {
    assertThatThrownBy(() -> Torture.parse(List.of(arguments.split(" "))))
        .hasMessageContaining(explanation);
  }
}
