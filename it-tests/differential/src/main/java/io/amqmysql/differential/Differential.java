package io.amqmysql.differential;

import io.amqmysql.differential.run.Side;
import io.amqmysql.differential.run.Theatre;
import io.amqmysql.differential.story.Generator;
import io.amqmysql.differential.story.Story;
import io.amqmysql.support.AtExit;
import io.amqmysql.support.MySqlServer;
import io.amqmysql.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** The command line of ./torture differential. */
public final class Differential {
  private static final Set<String> OPTIONS =
      Set.of(
          "--seeds",
          "--story",
          "--jar",
          "--jobs",
          "--minutes",
          "--shrink",
          "--shrink-for",
          "--out");
  private static final String USAGE =
      """
      Usage: ./torture [--no-build] differential [OPTIONS]

      Draws stories from seeds, plays each on KahaDB and on this store, and judges what readers get.
        --seeds N,N-N...   one story for each; every fifth runs on ActiveMQ 5 (default: 100 at random)
        --story FILE,...   play these instead
        --jar FILE         the adapter to judge (default: this checkout's)
        --jobs N           stories at once (default: three for each core)
        --minutes N        begin no story after this time
        --shrink N         failures to shrink for each symptom; 0 for none (default: 1)
        --shrink-for kahadb  shrink the stories that only KahaDB fails
        --out FOLDER       for failed stories and their logs (default: a new one in target/differential)

      Exits with 0 if this store passed, 1 if it failed a story, and 2 if the judge could not run.
      """;

  private Differential() {}

  public static void main(String[] arguments) {
    System.exit(exitCode(List.of(arguments)));
  }

  private static int exitCode(List<String> arguments) {
    if (arguments.contains("--help")) {
      System.out.print(USAGE);
      return 0;
    }
    try {
      return judge(parse(arguments)) ? 0 : 1;
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + USAGE);
    } catch (NoSuchFileException e) {
      System.err.println("There is no file " + e.getFile());
    } catch (Exception e) {
      LoggerFactory.getLogger(Differential.class).error("The judge failed", e);
    }
    return 2;
  }

  private static Map<String, String> parse(List<String> arguments) {
    var options = new HashMap<String, String>();
    for (int i = 0; i < arguments.size(); i += 2) {
      String option = arguments.get(i);
      if (!OPTIONS.contains(option)) {
        throw new IllegalArgumentException("There is no option " + option);
      } else if (i + 1 == arguments.size()) {
        throw new IllegalArgumentException(option + " needs a value");
      }
      options.put(option, arguments.get(i + 1));
    }
    return options;
  }

  private static boolean judge(Map<String, String> options) throws Exception {
    int first = new Random().nextInt(100_000_000);
    String files = options.get("--story");
    var stories =
        files == null
            ? drawn(options.getOrDefault("--seeds", first + "-" + (first + 99)))
            : read(files);
    int cores = Runtime.getRuntime().availableProcessors();
    int jobs = Math.max(1, number(options.getOrDefault("--jobs", String.valueOf(3 * cores))));
    var limit = Duration.ofMinutes(number(options.getOrDefault("--minutes", "999999")));
    int shrink = number(options.getOrDefault("--shrink", "1"));
    Side side = "kahadb".equals(options.get("--shrink-for")) ? Side.KAHADB : Side.MYSQL;
    String out = options.get("--out");
    Path folder =
        out != null
            ? Path.of(out)
            : Files.createTempDirectory(
                Files.createDirectories(Project.file("target/differential")), "run");
    var theatre =
        new Theatre(Path.of(options.getOrDefault("--jar", Project.adapterJar().toString())));
    MySqlServer.shared(); // First, so that it ends last.
    AtExit.close(theatre);
    var campaign = new Campaign(theatre, jobs, folder, System.out);
    campaign.judge(stories, limit);
    campaign.sumUp();
    campaign.shrink(shrink, side);
    return campaign.failed().isEmpty();
  }

  static List<Map.Entry<String, Story>> drawn(String seeds) {
    var stories = new ArrayList<Map.Entry<String, Story>>();
    for (String range : seeds.split(",", -1)) {
      String[] ends = range.split("-", 2);
      int first = number(ends[0]);
      int last = number(ends[ends.length - 1]);
      if (last < first || last - first >= 100_000) {
        throw new IllegalArgumentException(
            "A range runs upward, over at most 100,000 seeds: " + range);
      }
      for (int seed = first; seed <= last; seed++) {
        stories.add(Map.entry(String.valueOf(seed), Generator.story(seed)));
      }
    }
    return stories;
  }

  private static List<Map.Entry<String, Story>> read(String files) throws IOException {
    var stories = new ArrayList<Map.Entry<String, Story>>();
    for (String file : files.split(",", -1)) {
      String name = "story" + (stories.size() + 1);
      stories.add(Map.entry(name, Story.parse(Files.readString(Path.of(file)))));
    }
    return stories;
  }

  private static int number(String text) {
    if (!text.strip().matches("\\d{1,9}")) {
      throw new IllegalArgumentException("Expected a number below a billion, not \"" + text + "\"");
    }
    return Integer.parseInt(text.strip());
  }
}
