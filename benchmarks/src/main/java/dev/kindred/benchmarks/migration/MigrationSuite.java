package dev.kindred.benchmarks.migration;

import dev.kindred.BulkOptions;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.MigratingBackend;
import dev.kindred.migration.Migration;
import dev.kindred.migration.MigrationOptions;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Supplier;

/** Dual write, cutover and backfill, with 5 ms added to each round trip. */
public final class MigrationSuite implements Suite {
  private static final String ALL = KindGroup.all().name();
  private static final Schema SCHEMA = Schema.of();
  private static final MigrationOptions OPTIONS =
      MigrationOptions.defaults().bulk(BulkOptions.defaults().rate(Rate.unlimited()));
  private static final WallClock CLOCK = new WallClock(10, 9);
  private static final int WRITES = 15;
  private static final int PAGE = 500;

  private int stores;

  @Override
  public void run(Results results) throws Exception {
    part(
        "dual-datastore",
        Site::datastore,
        Site::spanner,
        (from, to) -> dualWrite(from, to, results));
    part(
        "dual-dynamodb", Site::dynamoDb, Site::spanner, (from, to) -> dualWrite(from, to, results));
    part("dual-spanner", Site::spanner, Site::dynamoDb, (from, to) -> dualWrite(from, to, results));
    part(
        "backfill-spanner",
        Site::datastore,
        Site::spanner,
        (from, to) -> backfill(from, to, 3_000, results));
    part(
        "backfill-dynamodb",
        Site::datastore,
        Site::dynamoDb,
        (from, to) -> backfill(from, to, 3_000, results));
    part(
        "backfill-datastore",
        Site::dynamoDb,
        Site::datastore,
        (from, to) -> backfill(from, to, 3_000, results));
    part(
        "backfill-memory",
        Site::memory,
        Site::memory,
        (from, to) -> backfill(from, to, 50_000, results));
  }

  private interface Case {
    void run(Site from, Site to) throws Exception;
  }

  /** Each part gets servers of its own, as the emulators slow down with use. */
  private static void part(String name, Supplier<Site> source, Supplier<Site> target, Case work)
      throws Exception {
    if (Selection.wants(name)) {
      try (Site from = source.get();
          Site to = target.get()) {
        work.run(from, to);
      }
    }
  }

  private void dualWrite(Site from, Site to, Results results) throws Exception {
    String source = newName();
    String target = newName();
    String plain = newName();
    Usage dual = new Usage();
    Usage single = new Usage();
    try (Migration migration =
            Migration.open(
                prepared(from.delayed().apply(source)), to.delayed().apply(target), OPTIONS);
        Store alone =
            Store.open(
                new Observed(prepared(from.delayed().apply(plain)), Duration.ZERO, single),
                SCHEMA);
        Store moving =
            Store.open(
                new MigratingBackend(
                    new Observed(from.delayed().apply(source), Duration.ZERO, dual),
                    new Observed(to.delayed().apply(target), Duration.ZERO, dual)),
                SCHEMA)) {
      // On a store without a catalog, the start has nobody to wait for.
      migration.start(KindGroup.all());
      WallClock.Work idle = () -> awaitMirror(migration);
      results.add(
          "put under dual write, " + from.name(),
          "primary alone",
          each(CLOCK.compare(idle, () -> put(moving), () -> put(alone))),
          1 / 1.5);
      results.add(
          "transaction under dual write, " + from.name(),
          "primary alone",
          each(CLOCK.compare(idle, () -> update(moving), () -> update(alone))),
          1 / 1.5);

      idle.run();
      long dualBefore = dual.writes();
      long singleBefore = single.writes();
      put(moving);
      put(alone);
      idle.run();
      results.lowerIsBetter(
          "billed per put, " + pair(from, to),
          "primary alone",
          (dual.writes() - dualBefore) / (double) WRITES,
          (single.writes() - singleBefore) / (double) WRITES,
          "writes",
          Results.NO_TARGET);

      migration.backfill(ALL);
      migration.verify(ALL);
      results.lowerIsBetter(
          "slowest put in cutover, " + pair(from, to),
          "the limit",
          slowestPut(moving, () -> migration.cutover(ALL)),
          2_000,
          "ms",
          1);
    }
  }

  private static void awaitMirror(Migration migration) throws InterruptedException {
    while (migration.status(ALL).pending() > 0) {
      Thread.sleep(20);
    }
  }

  private static WallClock.Medians each(WallClock.Medians all) {
    return new WallClock.Medians(all.oursMillis() / WRITES, all.theirsMillis() / WRITES);
  }

  private static void put(Store store) {
    for (int id = 1; id <= WRITES; id++) {
      store.put(entity(id));
    }
  }

  private static void update(Store store) {
    for (int id = 1; id <= WRITES; id++) {
      Key key = Key.of("Item", id);
      store.transact(
          tx -> {
            Entity item = tx.get(key).orElseThrow();
            tx.put(item.toBuilder().set("count", item.getLong("count") + 1).build());
          });
    }
  }

  /** Two threads write throughout the step. A write that fails ends the suite. */
  private static double slowestPut(Store store, Runnable step) throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    LongAccumulator slowest = new LongAccumulator(Math::max, 0);
    WallClock.inParallel(
            3,
            thread -> {
              if (thread == 0) {
                try {
                  step.run();
                } finally {
                  done.set(true);
                }
              }
              for (; !done.get(); Thread.sleep(20)) {
                long start = System.nanoTime();
                store.put(entity(thread));
                slowest.accumulate(System.nanoTime() - start);
              }
            })
        .run();
    return slowest.get() / 1e6;
  }

  /** The round with the median ratio stands for all. */
  private void backfill(Site from, Site to, int entities, Results results) throws Exception {
    copy(from, to, entities);
    List<WallClock.Medians> rounds = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      rounds.add(copy(from, to, entities));
    }
    rounds.sort(Comparator.comparing(round -> round.theirsMillis() / round.oursMillis()));
    results.add("backfill, " + pair(from, to), "cursor and putAll", rounds.get(1), 2);
  }

  private WallClock.Medians copy(Site from, Site to, int count) throws Exception {
    String source = newName();
    List<Entity> entities =
        new Random(1).longs(count, 1, 1L << 53).mapToObj(MigrationSuite::entity).toList();
    try (Migration migration =
            Migration.open(
                prepared(from.delayed().apply(source)), to.delayed().apply(newName()), OPTIONS);
        Store seed = Store.open(unrefused(from.direct().apply(source)), SCHEMA);
        Store reader = Store.open(from.delayed().apply(source), SCHEMA);
        Store writer = Store.open(to.delayed().apply(newName()), SCHEMA)) {
      migration.start(KindGroup.all());
      seed.putAll(entities);
      List.of(reader, writer).forEach(Store::applySchema);
      WallClock.Medians copy =
          new WallClock(0, 1)
              .compare(() -> migration.backfill(ALL), () -> copyByCursor(reader, writer));
      if (migration.status(ALL).copied() < count) {
        throw new IllegalStateException("The backfill missed entities");
      }
      return copy;
    }
  }

  private static void copyByCursor(Store from, Store to) {
    Cursor cursor = null;
    do {
      Page<Entity> page = from.page(Query.of("Item"), PAGE, cursor);
      to.putAll(page.items());
      cursor = page.next().orElse(null);
    } while (cursor != null);
  }

  private static Entity entity(long id) {
    return Entity.builder(Key.of("Item", id))
        .set("count", System.nanoTime())
        .setUnindexed("text", "x".repeat(200))
        .build();
  }

  /** Writes past a move that has started, so that the backfill has work and the start no wait. */
  private static Backend unrefused(Backend backend) {
    Traits traits = backend.traits().honouring("move");
    return new ForwardingBackend(backend) {
      @Override
      public Traits traits() {
        return traits;
      }
    };
  }

  private static Backend prepared(Backend backend) {
    backend.prepare(SCHEMA, Call.within(Duration.ofMinutes(1)));
    return backend;
  }

  private static String pair(Site from, Site to) {
    return from.name() + " to " + to.name();
  }

  private String newName() {
    return "store-" + ++stores;
  }
}
