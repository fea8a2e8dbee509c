package io.amqmysql.features;

import io.amqmysql.support.Database;
import io.amqmysql.support.EmbeddedBroker;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random steps, compared with a model. {@code -Dmodel.seed=N} repeats one run. */
class ModelTest {
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("fewSeeds")
  void theBrokerAgreesWithTheModel(long seed) throws Exception {
    run(seed, 120);
  }

  @Tag("slow")
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("manySeeds")
  void theBrokerAgreesWithTheModelOverManySeeds(long seed) throws Exception {
    run(seed, 120);
  }

  static LongStream fewSeeds() {
    Long chosen = Long.getLong("model.seed");
    return chosen == null ? LongStream.range(0, 3) : LongStream.of(chosen);
  }

  static LongStream manySeeds() {
    return LongStream.range(3, 28);
  }

  private static void run(long seed, int steps) throws Exception {
    var settings = new RandomSettings(seed);
    try (var database = Database.create();
        var broker = EmbeddedBroker.start(database, settings)) {
      new RandomRun(seed, database, broker, settings).run(steps);
    }
  }
}
