package dev.kindred.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Key;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Mutation;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Runs a move up to a given point, says so, and hangs there until it is killed. */
final class CoordinatorProcess {
  static final String ARRIVED = "arrived";

  /** However slow the machine, no step times out, and no writer aborts a cutover. */
  static final MigrationOptions OPTIONS =
      MigrationOptions.defaults()
          .timeout(Duration.ofMinutes(2))
          .freezeLimit(Duration.ofMinutes(10))
          .bulk(
              BulkOptions.defaults()
                  .workers(2)
                  .batchSize(45)
                  .checkpointInterval(Duration.ofMillis(300)));

  /** Where to hang: just before a commit on the target. */
  enum Point {
    MID_BACKFILL(Tap.writing(Key.of("Account", 100))),
    WRITES_FROZEN(Tap.settingGate(Gate.Role.PRIMARY));

    @SuppressWarnings("ImmutableEnumChecker")
    private final Predicate<Mutation> trigger;

    Point(Predicate<Mutation> trigger) {
      this.trigger = trigger;
    }
  }

  private CoordinatorProcess() {}

  /** Takes the source's URL, the target's URL and the point. */
  public static void main(String[] arguments) {
    Tap target = new Tap(Backend.open(arguments[1]));
    target.stall(
        Point.valueOf(arguments[2]).trigger,
        () -> {
          System.out.println(ARRIVED);
          // Should the test die first, so does this process.
          ProcessHandle.current().parent().orElseThrow().onExit().join();
          Runtime.getRuntime().halt(1);
        });
    try (Migration migration = Migration.open(Backend.open(arguments[0]), target, OPTIONS)) {
      migration.start(KindGroup.all());
      migration.backfill(TwoStores.ALL);
      migration.verify(TwoStores.ALL);
      migration.cutover(TwoStores.ALL);
    }
  }

  /** Starts this program, and kills it at the point. */
  static void runAndKill(String source, String target, Point point)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                CoordinatorProcess.class.getName(),
                source,
                target,
                point.name())
            .redirectErrorStream(true)
            .start();
    try (BufferedReader output = process.inputReader(UTF_8)) {
      List<String> lines = new ArrayList<>();
      for (String line = output.readLine(); !ARRIVED.equals(line); line = output.readLine()) {
        assertThat(line)
            .as("the coordinator ended before %s:%n%s", point, String.join("\n", lines))
            .isNotNull();
        lines.add(line);
      }
    } finally {
      process.destroyForcibly().waitFor();
    }
  }
}
