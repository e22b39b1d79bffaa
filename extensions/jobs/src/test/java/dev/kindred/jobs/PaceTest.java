package dev.kindred.jobs;

import static dev.kindred.jobs.Fixtures.ITEMS;
import static dev.kindred.jobs.Fixtures.filled;
import static dev.kindred.jobs.Fixtures.item;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PaceTest {
  private static final BulkOptions UNPACED = BulkOptions.defaults().rate(Rate.unlimited());

  /** Memory that passes for a server with no native way to split. */
  private static final class Remote extends ForwardingBackend {
    final AtomicInteger scans = new AtomicInteger();
    final AtomicInteger largestScan = new AtomicInteger();

    Remote() {
      super(new InMemoryBackend());
    }

    @Override
    public Traits traits() {
      return super.traits().fenced(false).roundTrips(true).hotSpots(true);
    }

    @Override
    public List<Key> split(KindName kind, int parts, Call call) {
      return List.of();
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      scans.incrementAndGet();
      largestScan.accumulateAndGet(
          scan.range().kind().kind().equals("Item") ? scan.limit() : 0, Math::max);
      return super.scan(scan, call);
    }
  }

  private static void await(CountDownLatch latch) {
    assertThatNoException().isThrownBy(() -> assertThat(latch.await(1, TimeUnit.MINUTES)).isTrue());
  }

  static Stream<LongFunction<Key>> shapes() {
    Random random = new Random(1);
    return Stream.of(
        n -> Key.of("Item", n),
        n -> Key.of("Item", random.nextLong(1, 1L << 53)),
        n -> Key.of("Item", "prefix/".repeat(50) + n),
        n -> Key.of("Root", 1).child("Item", n));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void everyWorkerGetsARangeAndEachEntityIsReadOnce(LongFunction<Key> shape) {
    int workers = 8;
    Remote backend = new Remote();
    try (Store store = Store.open(backend, Schema.of())) {
      store.putAll(
          LongStream.rangeClosed(1, 4_000).mapToObj(n -> item(n).withKey(shape.apply(n))).toList());
      Set<Thread> threads = ConcurrentHashMap.newKeySet();
      CountDownLatch allBusy = new CountDownLatch(workers);
      Job job =
          Job.forEach(
              "visit",
              ITEMS,
              item -> {
                if (threads.add(Thread.currentThread())) {
                  allBusy.countDown();
                  await(allBusy);
                }
              });
      BulkOptions options = UNPACED.workers(workers).batchSize(20);
      assertThat(Jobs.on(store).with(options).run(job))
          .hasToString("complete: 4,000 read, 4,000 visited");
      assertThat(threads).hasSizeGreaterThanOrEqualTo(workers);
      assertThat(backend.scans).as("200 full batches, and the probes").hasValueLessThan(400);
    }
  }

  @Test
  void batchesAreHandledSideBySideWithoutProbesAndNoThreadIsLeft() {
    Remote backend = new Remote();
    try (Store store = filled(backend, Schema.of(), 75)) {
      CountDownLatch allBatches = new CountDownLatch(8);
      Set<Thread> threads = ConcurrentHashMap.newKeySet();
      Job job =
          Job.forEach(
              "visit",
              ITEMS,
              item -> {
                if (threads.add(Thread.currentThread())) {
                  allBatches.countDown();
                  await(allBatches);
                }
              });
      backend.scans.set(0);
      assertThat(Jobs.on(store).with(UNPACED.batchSize(10)).run(job))
          .hasToString("complete: 75 read, 75 visited");
      assertThat(backend.scans).as("8 batches, and the failure log").hasValue(9);
      assertThat(threads).noneMatch(Thread::isAlive);
    }
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void withoutHotSpotsOneRequestReadsForSeveralWorkers(LongFunction<Key> shape) {
    Remote remote = new Remote();
    Backend backend =
        new ForwardingBackend(remote) {
          @Override
          public Traits traits() {
            return super.traits().hotSpots(false);
          }
        };
    try (Store store = Store.open(backend, Schema.of())) {
      store.putAll(
          LongStream.rangeClosed(1, 4_000).mapToObj(n -> item(n).withKey(shape.apply(n))).toList());
      Set<Key> seen = ConcurrentHashMap.newKeySet();
      Job job = Job.forEach("visit", ITEMS, item -> seen.add(item.key()));
      assertThat(Jobs.on(store).with(BulkOptions.defaults().batchSize(20)).run(job))
          .hasToString("complete: 4,000 read, 4,000 visited");
      assertThat(seen).hasSize(4_000);
      assertThat(remote.largestScan)
          .as("the second read finds idle workers")
          .hasValueBetween(21, 160);
    }
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void aLongRangeIsSplitAndItsPartsAreReadSideBySide(LongFunction<Key> shape) {
    AtomicBoolean probed = new AtomicBoolean();
    CountDownLatch readers = new CountDownLatch(4);
    Backend slow =
        new ForwardingBackend(new Remote()) {
          @Override
          public ScanResult scan(Scan scan, Call call) {
            if (scan.limit() == 1) {
              probed.set(true);
            } else if (probed.get()) {
              readers.countDown();
              await(readers);
            }
            return super.scan(scan, call);
          }
        };
    try (Store store = Store.open(slow, Schema.of())) {
      store.putAll(
          LongStream.rangeClosed(1, 4_000).mapToObj(n -> item(n).withKey(shape.apply(n))).toList());
      // So many workers that some are idle at the split, however slow the earlier batches are.
      BulkOptions options = UNPACED.batchSize(10).workers(32);
      assertThat(Jobs.on(store).with(options).run(Job.delete("purge", ITEMS)))
          .hasToString("complete: 4,000 read, 4,000 deleted");
      assertThat(readers.getCount()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLongJobSpreadsOverDistantKeysThoughOneReaderWouldKeepUp(boolean paced) {
    try (Store store = filled(new Remote(), Schema.of(), 4_000)) {
      AtomicInteger visits = new AtomicInteger();
      CountDownLatch far = new CountDownLatch(1);
      Job job =
          Job.forEach(
              "visit",
              ITEMS,
              item -> {
                visits.incrementAndGet();
                if (item.key().id() > 2_000) {
                  far.countDown();
                } else if (item.key().id() > 1_000) {
                  await(far);
                }
              });
      // Some are always idle, and yet too few to get past the waiting batches in key order.
      BulkOptions options =
          (paced ? UNPACED.rate(Rate.perSecond(2_000)) : UNPACED).workers(32).batchSize(10);
      Jobs.on(store).with(options.cancelWhen(() -> far.getCount() == 0)).run(job);
      assertThat(visits).hasValueLessThan(1_500);
    }
  }

  @Test
  void aServerGetsTheRampByDefaultAlsoAsTheTargetOfACopy() {
    try (Store local = filled(new InMemoryBackend(), Schema.of(), 600);
        Store remote = Store.open(new Remote(), Schema.of())) {
      Job copy = Job.copy("copy", ITEMS, remote);
      assertThat(Jobs.on(local).dryRun(Job.delete("purge", ITEMS)).leastTime()).isZero();
      long start = System.nanoTime();
      Jobs.on(local).run(copy).requireComplete();
      // All but the last batch, of at most 250, must have been paid for at 500 a second.
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(690));
      assertThat(
              Jobs.on(remote)
                  .dryRun(Job.delete("purge", ITEMS.lt("__key__", Key.of("Item", 11))))
                  .leastTime())
          .isEqualTo(Duration.ofMillis(20));
    }
  }

  @Test
  void aBackgroundJobReportsProgressAndCanBeCancelled() throws InterruptedException {
    try (Store store = filled(new InMemoryBackend(), Schema.of(), 2_000)) {
      CountDownLatch reported = new CountDownLatch(1);
      BulkOptions slow =
          BulkOptions.defaults()
              .rate(Rate.perSecond(10))
              .checkpointInterval(Duration.ofMillis(20))
              .onProgress(
                  progress -> {
                    if (progress.done() > 0) {
                      reported.countDown();
                    }
                  });
      RunningJob job = Jobs.on(store).with(slow).start(Job.delete("purge", ITEMS));
      reported.await();
      assertThat(job.progress().orElseThrow().total().orElseThrow()).isBetween(1_500L, 2_500L);
      assertThat(job.progress().orElseThrow().timeLeft()).isPresent();
      job.cancel();
      BulkResult result = job.await();
      assertThat(result.finished()).isFalse();
      assertThat(store.count(ITEMS)).isEqualTo(2_000 - result.count("deleted"));
    }
  }

  @Test
  void batchesOfLargeEntitiesStaySmall() {
    Remote backend = new Remote();
    try (Store store = Store.open(backend, Schema.of())) {
      String text = "x".repeat(500_000);
      store.putAll(
          LongStream.rangeClosed(1, 100)
              .mapToObj(n -> Entity.builder(Key.of("Item", n)).setUnindexed("text", text).build())
              .toList());
      Jobs.on(store).run(Job.forEach("visit", ITEMS, item -> {})).requireComplete();
      assertThat(backend.largestScan).hasValueLessThanOrEqualTo(16);
    }
  }
}
