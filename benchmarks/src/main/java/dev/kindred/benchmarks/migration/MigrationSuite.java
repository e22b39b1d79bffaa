package dev.kindred.benchmarks.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.benchmarks.Results;
import dev.kindred.benchmarks.Selection;
import dev.kindred.benchmarks.Suite;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.benchmarks.jobs.FarServer;
import dev.kindred.benchmarks.jobs.Laps;
import dev.kindred.benchmarks.jobs.Orders;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.MigratingBackend;
import dev.kindred.migration.Migration;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Supplier;

/**
 * A move with the default options. The parts {@code dual-datastore} and {@code dual-dynamodb} give
 * what dual write and a cutover cost the application, with 5 ms added to each round trip. The part
 * {@code backfill} copies from a PostgreSQL server nearby into one that is 50 ms away.
 */
public final class MigrationSuite implements Suite {
  private static final String ALL = KindGroup.all().name();
  private static final Schema SCHEMA = Schema.of();
  private static final WallClock CLOCK = new WallClock(10, 9);
  private static final int WRITES = 15;
  private static final int BACKFILLED = 60_000;

  private int stores;

  @Override
  public void run(Results results) throws Exception {
    // The documented bills: five records and a rewritten gate, and on DynamoDB a transaction.
    dualWrite("dual-datastore", Site::datastore, 6, results);
    dualWrite("dual-dynamodb", Site::dynamoDb, 9, results);
    if (Selection.wants("backfill")) {
      try (FarServer server = new FarServer()) {
        backfill(server, results);
      }
    }
  }

  /** Each part gets servers of its own, as the emulators slow down with use. */
  private void dualWrite(String part, Supplier<Site> source, int bill, Results results)
      throws Exception {
    if (Selection.wants(part)) {
      try (Site from = source.get();
          Site to = Site.spanner()) {
        dualWrite(from, to, bill, results);
      }
    }
  }

  private void dualWrite(Site from, Site to, int bill, Results results) throws Exception {
    String source = newName();
    String target = newName();
    String plain = newName();
    Usage dual = new Usage();
    Usage single = new Usage();
    try (Migration migration = Migration.open(prepared(from.open(source)), to.open(target));
        Store alone = Store.open(new Observed(prepared(from.open(plain)), single), SCHEMA);
        Store moving =
            Store.open(
                new MigratingBackend(
                    new Observed(from.open(source), dual), new Observed(to.open(target), dual)),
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
          1.0 / bill);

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

  /** Each turn has new stores, and so opens its connections as the command line would. */
  private void backfill(FarServer server, Results results) {
    copy(server, true, new Laps());
    Laps laps = new Laps();
    Laps.TURNS.forEach(ours -> copy(server, ours, laps));
    results.add("backfill 60,000, PostgreSQL at 50 ms", "cursor and putAll", laps.medians(), 2);
  }

  private void copy(FarServer server, boolean ours, Laps laps) {
    String source = server.near(newName());
    String target = newName();
    try (Migration migration =
            Migration.open(prepared(Backend.open(source)), Backend.open(server.far(target)));
        Store from = Store.open(unrefused(Backend.open(source)), SCHEMA);
        Store to = Store.open(server.far(target), SCHEMA);
        Store copy = Store.open(unrefused(Backend.open(server.near(target))), SCHEMA)) {
      if (ours) {
        migration.start(KindGroup.all());
      } else {
        to.applySchema();
      }
      Orders.fill(from, BACKFILLED);
      laps.time(ours, ours ? () -> migration.backfill(ALL) : () -> Orders.copyByCursor(from, to));
      Orders.check(copy, BACKFILLED);
    }
  }

  private static Entity entity(long id) {
    return Entity.builder(Key.of("Item", id))
        .set("count", System.nanoTime())
        .setUnindexed("text", "x".repeat(200))
        .build();
  }

  /**
   * Reads and writes past a move that has started, so that the backfill has work and the start no
   * wait.
   */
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
    return "store" + ++stores;
  }
}
