package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Steps against DynamoDB's rule: a transaction holds its items for a time, checks included, and is
 * cancelled if another holds one. {@code -Dmigration.busy} also times them under real load.
 */
class BusyStoreTest extends TwoStores {
  private static final Duration HOLD = Duration.ofMillis(10);
  private static final int COMMITS_PER_SECOND = 2_000;
  private static final int WRITERS = 100;

  /** Between the puts of one writer. Together they offer a tenth more than the rate. */
  private static final long INTERVAL_NANOS =
      WRITERS * 1_000_000_000L / (COMMITS_PER_SECOND * 11 / 10);

  /** A store on which others hold each gate copy as often as they would at that rate. */
  private static final class Crowded extends ForwardingBackend {
    private final Random random = new Random(1);

    Crowded(Backend store) {
      super(store);
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      long copies =
          mutations.stream()
              .filter(each -> each.key().kind().endsWith("Gate") && each.writes())
              .count();
      double free = Math.exp(-COMMITS_PER_SECOND * (HOLD.toNanos() / 1e9) * copies / 64);
      return random.nextDouble() < free
          ? super.commit(mutations, catalog, call)
          : Outcome.notApplied(null);
    }
  }

  /** A store that applies the rule itself. */
  private static final class Holding extends ForwardingBackend {
    private final Set<Key> held = new HashSet<>();

    Holding(Backend store) {
      super(store);
    }

    @Override
    public Traits traits() {
      return super.traits().writeKeys(25);
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      List<Key> keys = mutations.stream().map(Mutation::key).toList();
      boolean free;
      synchronized (held) {
        free = keys.stream().noneMatch(held::contains) && held.addAll(keys);
      }
      LockSupport.parkNanos(HOLD.toNanos());
      if (!free) {
        return Outcome.notApplied(null);
      }
      try {
        return super.commit(mutations, catalog, call);
      } finally {
        synchronized (held) {
          keys.forEach(held::remove);
        }
      }
    }

    @Override
    public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
      LockSupport.parkNanos(HOLD.toNanos());
      return super.write(mutations, catalog, call);
    }
  }

  @Test
  void gatesChangeThoughTheirCopiesAreNeverAllFree() {
    store.put(item(K, 1));
    prepareAll();
    Migration crowded =
        new Migration(
            new Stores(new Crowded(sourceBackend), new Crowded(targetBackend), clock),
            MigrationOptions.defaults());

    for (Consumer<String> step :
        List.<Consumer<String>>of(
            crowded::cutover, crowded::rollback, crowded::cutover, crowded::finish)) {
      step.accept(ALL);
      store.transact(adding(1, K));
    }

    assertThat(value(target, K)).isEqualTo(5);
    assertThat(phase(ALL)).isEqualTo(Phase.FINISHED);
  }

  @Test
  void writersCompleteAChangeWhoseMakerDiedAfterTheFirstCopy() {
    prepareAll();
    store.put(item(K, 1));
    operator.toSource.instead(
        Tap.settingGate(Gate.Role.FROZEN),
        allCopies -> {
          operator.toSource.instead(
              Tap.settingGate(Gate.Role.FROZEN),
              firstCopy -> {
                assertThat(firstCopy.get()).isEqualTo(Outcome.applied());
                throw new SimulatedProcess.Crash();
              });
          return Outcome.notApplied(null);
        });
    assertCrashes(() -> migration.cutover(ALL));

    // Enough that one of them checks the first copy.
    LongStream.rangeClosed(2, 1_000).forEach(value -> store.put(item(K, value)));

    assertThat(value(source, K)).isEqualTo(1_000);
    assertThat(phase(ALL)).isEqualTo(Phase.VERIFIED);
  }

  @Test
  void aCommitThatWasTurnedAwayGoesAgainAtOnceButOnlyOnce() {
    prepareAll();
    AtomicInteger sends = new AtomicInteger();
    Backend busy =
        new ForwardingBackend(sourceBackend) {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            return sends.incrementAndGet() <= 3
                ? Outcome.notApplied(null)
                : super.commit(mutations, catalog, call);
          }
        };
    Backend adapter = new MigratingBackend(new Stores(busy, targetBackend, clock), false);
    List<Mutation> put = List.of(Catalog.EMPTY.put(item(K, 1)));
    Call call = Call.within(Duration.ofMinutes(1));

    assertThat(adapter.commit(put, Catalog.EMPTY, call)).isEqualTo(Outcome.notApplied(null));
    assertThat(sends).hasValue(2);
    assertThat(adapter.commit(put, Catalog.EMPTY, call)).isEqualTo(Outcome.applied());
  }

  @Test
  @EnabledIfSystemProperty(named = "migration.busy", matches = ".*")
  void writesAreHeldForUnderTwoSeconds() throws InterruptedException {
    prepareAll();
    Backend from = new Holding(sourceBackend);
    Backend to = new Holding(targetBackend);
    Migration move = Migration.open(from, to);
    List<Store> fleet =
        Stream.generate(() -> closeLater(Store.open(new MigratingBackend(from, to), SCHEMA)))
            .limit(4)
            .toList();
    AtomicBoolean done = new AtomicBoolean();
    LongAdder commits = new LongAdder();
    LongAccumulator longest = new LongAccumulator(Math::max, 0);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<CompletableFuture<Void>> writers = new ArrayList<>();
    for (int i = 0; i < WRITERS; i++) {
      Store own = fleet.get(i % fleet.size());
      Key key = Key.of("Item", i + 1);
      Runnable writer =
          () -> {
            long due = System.nanoTime() + INTERVAL_NANOS * key.id() / WRITERS;
            for (long value = 1; !done.get(); value++) {
              LockSupport.parkNanos(due - System.nanoTime());
              long sentAt = System.nanoTime();
              own.put(item(key.withId(key.id() * 1_000 + value % 100), value));
              longest.accumulate(System.nanoTime() - sentAt);
              commits.increment();
              due = Math.max(due + INTERVAL_NANOS, System.nanoTime() - 2 * INTERVAL_NANOS);
            }
          };
      writers.add(CompletableFuture.runAsync(writer, threads));
    }
    try {
      Thread.sleep(5_000); // until the code is compiled
      for (Consumer<String> step :
          List.<Consumer<String>>of(move::cutover, move::rollback, move::cutover, move::finish)) {
        Thread.sleep(1_000);
        commits.reset();
        longest.reset();
        long since = System.nanoTime();
        Thread.sleep(2_000);
        long rate = commits.sum() * 1_000_000_000 / (System.nanoTime() - since);
        step.accept(ALL);
        Thread.sleep(1_000);
        System.out.printf(
            "%s at %d commits a second: the slowest put took %d ms%n",
            phase(ALL), rate, longest.get() / 1_000_000);
        assertThat(rate).as("commits a second").isGreaterThanOrEqualTo(COMMITS_PER_SECOND);
        assertThat(Duration.ofNanos(longest.get())).isLessThan(Duration.ofSeconds(2));
      }
    } finally {
      done.set(true);
      threads.shutdown();
    }
    writers.forEach(CompletableFuture::join);
  }
}
