package dev.kindred.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.cache.CacheOptions;
import dev.kindred.cache.CachingBackend;
import dev.kindred.conformance.Storage;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.MigratingBackend;
import dev.kindred.migration.Migration;
import dev.kindred.migration.Phase;
import dev.kindred.patterns.ChangeFeed;
import dev.kindred.patterns.TaskWorker;
import dev.kindred.spi.Backend;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;

/** A Redis cache, a whole move to another store, a change feed and a tally, all at once. */
final class AllLayers implements Layers {
  private static final String ALL = KindGroup.all().name();
  private static final String FEED = "soak";
  private static final int ATTEMPTS = 20;
  private static final Duration TO_CATCH_UP = Duration.ofMinutes(2);

  /** A feed's worker warns of each fault that it meets. */
  private static final Logger PATTERNS = Logger.getLogger("dev.kindred.patterns");

  private final Supplier<Backend> source;
  private final Storage target;
  private final CacheOptions cache;
  private final AtomicLong handOvers = new AtomicLong();

  /** The stamp of each item, as the feed has delivered it. */
  private final Map<Key, Long> replica = new ConcurrentHashMap<>();

  private CachingBackend sharedCache;
  private TaskWorker feed;

  /** Takes the source with its faults. */
  AllLayers(Supplier<Backend> source, String targetUrl, String redisUrl) {
    this.source = source;
    this.target = () -> Backend.open(targetUrl);
    this.cache = CacheOptions.redis(redisUrl, "Item", "Account");
  }

  @Override
  public Schema schema() {
    return Schema.of(
        Items.SCHEMA, Index.on("Item").equalTo("owner").tallied("rank"), Schema.feed(FEED, "Item"));
  }

  @Override
  public synchronized Backend around(Backend backend, boolean faulty) {
    CachingBackend cached =
        new CachingBackend(
            new MigratingBackend(backend, faulty ? target.open(Soak::nextFault) : target.open()),
            cache);
    // The first with faults is the one that the workers share.
    sharedCache = faulty && sharedCache == null ? cached : sharedCache;
    return cached;
  }

  @Override
  public void start(Store store) {
    PATTERNS.setLevel(Level.SEVERE);
    feed =
        ChangeFeed.of(store, FEED)
            .lease(Duration.ofSeconds(10))
            .start(
                change ->
                    replica.compute(
                        change.key(),
                        (key, old) ->
                            change.entity().map(item -> item.getLong("stamp")).orElse(null)));
  }

  @Override
  public void during(int round) {
    switch (round) {
      case 2 -> step(Phase.DUAL_WRITE, move -> move.start(KindGroup.all()));
      case 3 -> step(Phase.BACKFILLED, move -> move.backfill(ALL));
      case 4 -> step(Phase.VERIFIED, AllLayers::verify);
      case 5, 8 -> handOver(Phase.CUT_OVER, move -> move.cutover(ALL));
      case 6 -> handOver(Phase.VERIFIED, move -> move.rollback(ALL));
      case 7 -> step(Phase.VERIFIED, AllLayers::verify);
      case 9 -> step(Phase.FINISHED, move -> move.finish(ALL));
      case 10 -> step(Phase.PURGED, move -> move.purge(ALL));
      default -> {}
    }
  }

  private static void verify(Migration move) {
    assertThat(move.verify(ALL).examples()).as("mismatches").isEmpty();
  }

  private void handOver(Phase after, Consumer<Migration> step) {
    handOvers.incrementAndGet();
    step(after, step);
    handOvers.incrementAndGet();
  }

  /** Runs a step again after an error, as an operator would. */
  private void step(Phase after, Consumer<Migration> step) {
    long start = System.nanoTime();
    try (Migration move = Migration.open(source.get(), target.open(Soak::nextFault))) {
      for (int attempt = 1; ; attempt++) {
        try {
          step.accept(move);
          assertThat(move.status(ALL).phase()).isEqualTo(after);
          System.out.printf("%s after %d ms%n", after, (System.nanoTime() - start) / 1_000_000);
          return;
        } catch (StoreException e) {
          System.out.printf("on the way to %s: %s%n", after, e);
          if (attempt == ATTEMPTS) {
            throw e;
          }
        }
      }
    }
  }

  @Override
  public long handOvers() {
    return handOvers.get();
  }

  @Override
  public int pools() {
    return 32;
  }

  /** The primary is embedded by now, so no write lands late. */
  @Override
  public void check(Store store) throws InterruptedException {
    List<Entity> items = store.list(Items.ALL);
    items.stream()
        .collect(Collectors.groupingBy(item -> item.getLong("owner")))
        .forEach((owner, owned) -> checkTally(store, Items.ALL.eq("owner", owner), owned));

    long end = System.nanoTime() + TO_CATCH_UP.toNanos();
    while (ChangeFeed.of(store, FEED).status().backlog() > 0) {
      assertThat(end - System.nanoTime()).as("the time for the feed to catch up").isPositive();
      Thread.sleep(200);
    }
    assertThat(replica)
        .as("what the feed delivered last")
        .isEqualTo(
            items.stream().collect(Collectors.toMap(Entity::key, item -> item.getLong("stamp"))));

    System.out.println(sharedCache.stats());
    assertThat(sharedCache.stats().hits()).as("gets that the cache answered").isPositive();
  }

  private static void checkTally(Store store, Query group, List<Entity> items) {
    assertThat(store.explain(group).toString()).contains("tally");
    assertThat(store.count(group)).isEqualTo(items.size());
    assertThat(store.sum(group, "rank"))
        .isEqualTo(items.stream().mapToLong(item -> item.getLong("rank")).sum());
  }

  @Override
  public void close() {
    if (feed != null) {
      feed.close();
    }
  }
}
