package io.amqmysql.features;

import io.amqmysql.support.Database;
import io.amqmysql.support.EmbeddedBroker;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.DiscardingDeadLetterStrategy;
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
    return LongStream.range(3, 33);
  }

  private static void run(long seed, int steps) throws Exception {
    var settings = new Random(new SplittableRandom(seed).nextLong());
    try (var database = Database.create();
        var broker = EmbeddedBroker.start(database, service -> configure(service, settings))) {
      new RandomRun(seed, database, broker).run(steps);
    }
  }

  /** Each start gets other settings. All of them make the broker page. */
  private static void configure(BrokerService service, Random random) {
    service.setAdvisorySupport(false);
    boolean cache = random.nextInt(3) > 0;
    int pageSize = 10 + random.nextInt(20);
    for (String prefix : List.of("plain.", Model.PRIORITIZED)) {
      Policies.add(
          service,
          prefix + ">",
          policy -> {
            Policies.smallMemory(policy);
            policy.setPrioritizedMessages(prefix.equals(Model.PRIORITIZED));
            policy.setUseCache(cache);
            policy.setMaxPageSize(pageSize);
            policy.setExpireMessagesPeriod(200);
            policy.setDeadLetterStrategy(new DiscardingDeadLetterStrategy());
          });
    }
  }
}
