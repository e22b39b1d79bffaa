package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.spi.support.Workers;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The row, chunk and sweep protocol under seeded interleavings; {@link Simulation} has the checks.
 */
class ProtocolTest {
  /** Multiplies the number of seeds, for a longer search. */
  private static final int EFFORT = Integer.getInteger("effort", 1);

  /** Runs overlap only to hide the backend's pauses; each one is sequential and repeatable. */
  private static final int OVERLAP = 4;

  private static final List<Scheduler.Fate> FATES = List.of(Scheduler.Fate.values());

  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  @Test
  void holdsWithEachFaultAtEveryRequest() {
    forSeeds(
        9 * EFFORT,
        seed -> {
          int requests = run(seed, Map.of());
          for (int request = 0; request < requests; request++) {
            for (Scheduler.Fate fate : FATES) {
              run(seed, Map.of(request, fate));
            }
          }
        });
  }

  @Test
  void holdsWithSeveralFaultsInOneRun() {
    forSeeds(
        2_000 * EFFORT,
        seed -> {
          SplittableRandom random = new SplittableRandom(-seed);
          Map<Integer, Scheduler.Fate> fates = new TreeMap<>();
          for (int i = 0; i < 4; i++) {
            fates.put(
                random.nextInt(50),
                i % 2 == 0 ? Scheduler.Fate.STALL : FATES.get(random.nextInt(FATES.size())));
          }
          run(seed, fates);
        });
  }

  @Test
  void aSeedRepeatsItsRun() {
    forSeeds(20, seed -> assertThat(run(seed, Map.of())).isEqualTo(run(seed, Map.of())));
  }

  private void forSeeds(int seeds, Consumer<Integer> test) {
    Workers workers = new Workers("seeds", OVERLAP, 0);
    try {
      workers.parallel().forEach(IntStream.range(0, seeds).boxed().toList(), OVERLAP, test);
    } finally {
      workers.close();
    }
  }

  private int run(long seed, Map<Integer, Scheduler.Fate> fates) {
    try {
      return new Simulation(seed, fates).run(threads);
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Seed " + seed + " with " + fates + ": " + e.getMessage(), e);
    }
  }
}
