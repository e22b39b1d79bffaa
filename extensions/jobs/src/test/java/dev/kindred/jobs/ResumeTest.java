package dev.kindred.jobs;

import static dev.kindred.jobs.Fixtures.ITEMS;
import static dev.kindred.jobs.Fixtures.filled;
import static dev.kindred.jobs.Fixtures.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResumeTest {
  private static final int COUNT = 600;
  private static final Schema SCHEMA = Schema.of(Index.on("Item").asc("n"));
  private static final BulkOptions SMALL = BulkOptions.defaults().batchSize(5).workers(4);

  private final Backend memory = new InMemoryBackend();
  private final Store store = filled(memory, SCHEMA, COUNT);

  @AfterEach
  void close() {
    store.close();
  }

  /** A process that is killed at one of its writes, before or after that lands. */
  private static final class Killed extends ForwardingBackend {
    private final AtomicInteger left;
    private final boolean lands;

    Killed(Backend backend, int writes, boolean lands) {
      super(backend);
      this.left = new AtomicInteger(writes);
      this.lands = lands;
    }

    @Override
    public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
      LockSupport.parkNanos(1_000_000);
      int writes = left.decrementAndGet();
      if (writes > 0) {
        return super.write(mutations, catalog, call);
      } else if (writes == 0 && lands) {
        super.write(mutations, catalog, call);
      }
      throw new StoreException("killed");
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      if (left.get() <= 0) {
        throw new StoreException("killed");
      }
      return super.commit(mutations, catalog, call);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void killedAgainAndAgainItMissesNothingAndAppliesNothingTwice(boolean byCursor) {
    Job job = Job.rewrite("double", byCursor ? ITEMS.orderBy("n") : ITEMS, Fixtures::doubled);
    BulkOptions options = SMALL.batchSize(3).checkpointInterval(Duration.ofMillis(2));
    Random random = new Random(1);
    int kills = 0;
    for (boolean complete = false; !complete; ) {
      try (Store process =
          Store.open(new Killed(memory, 2 + random.nextInt(12), random.nextBoolean()), SCHEMA)) {
        complete = Jobs.on(process).with(options).run(job).isComplete();
      } catch (StoreException e) {
        assertThat(e).hasMessage("killed");
        assertThat(++kills).isLessThan(COUNT);
      }
    }
    assertThat(kills).isGreaterThan(2);
    assertThat(store.list(ITEMS)).allMatch(item -> item.getLong("n") == 2 * item.key().id());
  }

  @Test
  void lostRepliesAreResolvedByReading() {
    AtomicInteger writes = new AtomicInteger();
    Backend lossy =
        new ForwardingBackend(memory) {
          @Override
          public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
            int turn = writes.incrementAndGet() % 3;
            List<Outcome> outcomes = turn == 1 ? List.of() : super.write(mutations, catalog, call);
            return turn == 0
                ? outcomes
                : mutations.stream().map(each -> Outcome.unknown(null)).toList();
          }
        };
    try (Store process = Store.open(lossy, SCHEMA)) {
      assertThat(
              Jobs.on(process)
                  .with(SMALL.workers(1))
                  .run(Job.rewrite("double", ITEMS, Fixtures::doubled)))
          .hasToString("complete: 600 read, 600 rewritten");
    }
    assertThat(store.list(ITEMS)).allMatch(item -> item.getLong("n") == 2 * item.key().id());
  }

  @Test
  void aCancelledJobResumesWhereItStopped() {
    AtomicInteger visits = new AtomicInteger();
    Job job = Job.forEach("visit", ITEMS, item -> visits.incrementAndGet());
    BulkResult first = Jobs.on(store).with(SMALL.cancelWhen(() -> visits.get() >= 100)).run(job);
    assertThat(first.finished()).isFalse();
    assertThat(Jobs.on(store).status("visit").orElseThrow().done()).isEqualTo(visits.get());

    assertThat(Jobs.on(store).run(job)).hasToString("complete: 600 read, 600 visited");
    assertThat(visits).hasValue(COUNT);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBatchThatStopsTheJobIsResumedWholeThoughLaterOnesAreDone(boolean wholeKind) {
    Key lastOfItsBatch = Key.of("Item", 10);
    Phaser laterBatchWritten = new Phaser(1);
    Backend failing =
        new ForwardingBackend(memory) {
          @Override
          public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
            if (mutations.get(mutations.size() - 1).key().equals(lastOfItsBatch)) {
              laterBatchWritten.awaitAdvance(0);
              throw new AssertionError("stopped");
            }
            List<Outcome> outcomes = super.write(mutations, catalog, call);
            if (mutations.get(0).key().compareTo(lastOfItsBatch) > 0) {
              laterBatchWritten.forceTermination();
            }
            return outcomes;
          }
        };
    Job job = Job.delete("purge", wholeKind ? ITEMS : ITEMS.ge(Query.KEY, Key.of("Item", 1)));
    try (Store process = Store.open(failing, SCHEMA)) {
      assertThatThrownBy(() -> Jobs.on(process).with(SMALL).run(job)).hasMessage("stopped");
    }
    assertThat(ids(store)).startsWith(6L, 7L, 8L, 9L, 10L).hasSizeLessThan(COUNT - 5);
    assertThat(Jobs.on(store).run(job)).hasToString("complete: 600 read, 600 deleted");
    assertThat(ids(store)).isEmpty();
  }

  /** Copies until some more batches have been read, and returns whether that completed the job. */
  private boolean copyBriefly(Store target, int batches) {
    AtomicInteger left = new AtomicInteger(batches);
    Backend counting =
        new ForwardingBackend(memory) {
          @Override
          public ScanResult scan(Scan scan, Call call) {
            left.addAndGet(scan.range().kind().kind().equals("Item") ? -1 : 0);
            return super.scan(scan, call);
          }
        };
    try (Store process = Store.open(counting, SCHEMA)) {
      return Jobs.on(process)
          .with(SMALL.batchSize(50).workers(1).cancelWhen(() -> left.get() <= 0))
          .run(Job.copy("copy", ITEMS, target))
          .isComplete();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResumedCopyEndsWithWhatHasChangedInBetween(boolean stoppedWhileComparing) {
    try (Store target = Store.open("mem:", Schema.of())) {
      assertThat(copyBriefly(target, 12)).isFalse();
      if (stoppedWhileComparing) {
        assertThat(copyBriefly(target, 12)).isFalse();
        assertThat(Jobs.on(store).status("copy").orElseThrow().step()).endsWith("comparing");
      }
      assertThat(target.get(Key.of("Item", 1))).contains(Fixtures.item(1));
      store.put(Fixtures.doubled(Fixtures.item(1)));

      assertThat(Jobs.on(store).run(Job.copy("copy", ITEMS, target)))
          .hasToString("complete: 600 read, 600 copied, 1 recopied");
      assertThat(target.list(ITEMS)).isEqualTo(store.list(ITEMS));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"kind", "index that the target lacks", "all namespaces"})
  void aResumedCopyCountsWhatWasDeletedInBetweenAndLeavesIt(String by) {
    try (Store target = Store.open("mem:", Schema.of())) {
      Job plain = Job.copy("copy", by.startsWith("index") ? ITEMS.ge("n", 1) : ITEMS, target);
      Job job = by.startsWith("all") ? plain.inAllNamespaces() : plain;
      BulkOptions brief = SMALL.workers(1).cancelWhen(() -> target.count(ITEMS) >= 50);
      assertThat(Jobs.on(store).with(brief).run(job).finished()).isFalse();
      store.deleteAll(List.of(Key.of("Item", 1), Key.of("Item", 2)));

      BulkResult result = Jobs.on(store).run(job).requireComplete();

      assertThat(result.count("only in target")).isEqualTo(2);
      assertThat(target.count(ITEMS)).isEqualTo(COUNT);
    }
  }

  @Test
  void aCopyInShortRunsEnds() {
    try (Store target = Store.open("mem:", Schema.of())) {
      for (int runs = 1; !copyBriefly(target, 5); runs++) {
        assertThat(runs).isLessThan(50);
      }
      assertThat(target.list(ITEMS)).isEqualTo(store.list(ITEMS));
    }
  }

  @Test
  void anInterruptCancelsAndStaysSet() {
    Thread.currentThread().interrupt();
    BulkResult result = Jobs.on(store).run(Job.delete("purge", ITEMS));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(result.finished()).isFalse();
    assertThat(ids(store)).hasSize(COUNT);
  }

  @Test
  void anotherQueryUnderTheSameNameStartsOver() {
    Job failing = Job.rewrite("job", ITEMS, item -> item.withKey(Key.of("Other", 1)));
    BulkResult first = Jobs.on(store).with(SMALL.maxFailures(50)).run(failing);
    assertThat(first.finished()).isFalse();
    assertThat(first.failed()).isBetween(50L, 70L);

    Query most = ITEMS.gt(Query.KEY, Key.of("Item", 1));
    assertThat(Jobs.on(store).run(Job.delete("job", most)).isComplete()).isTrue();
    assertThat(ids(store)).containsExactly(1L);
  }

  @Test
  void oneProcessAtATimeRunsANameAndADiscardStopsIt() {
    CompletableFuture<Entity> begun = new CompletableFuture<>();
    Job slow =
        Job.forEach(
            "slow",
            ITEMS,
            item -> {
              begun.complete(item);
              LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            });
    Jobs jobs =
        Jobs.on(store)
            .with(SMALL.batchSize(1).workers(1).checkpointInterval(Duration.ofMillis(400)));
    RunningJob running = jobs.start(slow);
    begun.join();
    assertThatThrownBy(() -> jobs.run(slow))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("running already");
    jobs.discard("slow");
    assertThatThrownBy(running::await).isInstanceOf(ConflictException.class);
    assertThat(jobs.status("slow")).isEmpty();
  }

  @Test
  void anErrorReachesTheCallerOfABackgroundJobAsItIs() {
    Error error = new AssertionError("broken");
    Job job =
        Job.forEach(
            "visit",
            ITEMS,
            item -> {
              throw error;
            });
    assertThatThrownBy(Jobs.on(store).start(job)::await).isSameAs(error);
  }
}
