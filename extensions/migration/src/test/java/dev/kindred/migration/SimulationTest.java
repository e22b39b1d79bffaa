package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.migration.SimulatedProcess.Sabotage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Dmigration.seeds=N} runs more seeds, and {@code -Dmigration.firstSeed=N} others. */
@Isolated
class SimulationTest {
  private static final long FIRST = Long.getLong("migration.firstSeed", 0);
  private static final long SEEDS = Long.getLong("migration.seeds", 200);

  /** Seeds run side by side, as the store's own pauses between retries take real time. */
  private static final int AT_ONCE = 6;

  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  /** Runs seeds until a verdict is the one sought, and returns that seed, if any. */
  private Optional<Long> search(
      long first, long seeds, Sabotage sabotage, Predicate<Referee> sought) {
    AtomicLong next = new AtomicLong(first);
    AtomicReference<Long> found = new AtomicReference<>();
    Runnable searcher =
        () -> {
          for (long seed = next.getAndIncrement();
              seed < first + seeds && found.get() == null;
              seed = next.getAndIncrement()) {
            if (sought.test(Simulation.run(seed, sabotage, threads))) {
              found.set(seed);
            }
          }
        };
    IntStream.range(0, AT_ONCE)
        .mapToObj(i -> CompletableFuture.runAsync(searcher, threads))
        .toList()
        .forEach(CompletableFuture::join);
    return Optional.ofNullable(found.get());
  }

  @Test
  void noWriteIsLostNoEntityReturnsAndThereIsOnePrimary() {
    LongAdder switches = new LongAdder();
    LongAdder refusals = new LongAdder();
    search(
            FIRST,
            SEEDS,
            Sabotage.NONE,
            referee -> {
              switches.add(referee.switches());
              refusals.add(referee.refusals());
              return referee.violation() != null;
            })
        .ifPresent(
            seed -> {
              throw new AssertionError(
                  "Seed " + seed, Simulation.run(seed, Sabotage.NONE, threads).violation());
            });
    assertThat(switches.sum()).as("cutovers and rollbacks").isGreaterThanOrEqualTo(SEEDS);
    assertThat(refusals.sum()).as("plain writes refused").isGreaterThanOrEqualTo(SEEDS);
  }

  @Test
  void aSeedDecidesTheHistory() {
    assertThat(Simulation.run(7, Sabotage.NONE, threads).fingerprint())
        .isEqualTo(Simulation.run(7, Sabotage.NONE, threads).fingerprint())
        .isNotEqualTo(Simulation.run(8, Sabotage.NONE, threads).fingerprint());
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void itFailsWithoutAnyOneSafeguard(Sabotage sabotage) {
    String harm =
        sabotage == Sabotage.UNCONDITIONAL_PROMOTION ? Referee.TWO_PRIMARIES : Referee.WRONG_DATA;
    assertThat(
            search(
                0,
                2_000,
                sabotage,
                referee ->
                    referee.violation() != null
                        && referee.violation().getMessage().startsWith(harm)))
        .isPresent();
  }
}
