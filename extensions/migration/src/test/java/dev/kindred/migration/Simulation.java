package dev.kindred.migration;

import dev.kindred.BatchException;
import dev.kindred.BulkOptions;
import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.migration.SimulatedProcess.Sabotage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One seeded move, from start to purge, by two coordinators under three application processes and
 * one that lacks the adapter.
 */
final class Simulation {
  private static final Duration TICK = Scheduler.TICK;
  private static final Duration YEAR = Duration.ofDays(365);
  private static final int ITEMS = 12;
  private static final Key COUNTER = Key.of("Counter", "counter");
  private static final Schema SCHEMA = Schema.of(Index.on("Item").asc("value"));
  private static final StoreOptions OPTIONS =
      StoreOptions.defaults()
          .timeout(YEAR)
          .catalogLease(TICK.multipliedBy(60), TICK.multipliedBy(60));

  private final Map<Side, Backend> backends =
      Map.of(Side.SOURCE, new InMemoryBackend(), Side.TARGET, new InMemoryBackend());
  private final Referee referee = new Referee(backends);
  private final Scheduler scheduler;
  private final Random random;
  private final Sabotage sabotage;
  private final KindGroup group;
  private final MigrationOptions options;
  private Catalog catalog = Catalog.EMPTY;
  private boolean moved;
  private long increments;
  private long values;

  private Simulation(long seed, Sabotage sabotage) {
    this.scheduler = new Scheduler(seed);
    this.random = scheduler.random();
    this.sabotage = sabotage;
    this.group = random.nextBoolean() ? KindGroup.all() : KindGroup.of("some", "Item", "Counter");
    this.options =
        MigrationOptions.defaults()
            .bulk(BulkOptions.defaults().workers(1).batchSize(8))
            .timeout(YEAR)
            .freezeLimit(TICK.multipliedBy(200))
            .readLease(TICK.multipliedBy(20L * random.nextInt(3)));
  }

  /** Runs the seed, and returns the referee with its verdict. */
  static Referee run(long seed, Sabotage sabotage, Executor threads) {
    Simulation simulation = new Simulation(seed, sabotage);
    simulation.run(threads);
    return simulation.referee;
  }

  private void run(Executor threads) {
    try (Store store = Store.open(backends.get(Side.SOURCE), SCHEMA, OPTIONS)) {
      List<Entity> items =
          LongStream.rangeClosed(1, ITEMS).mapToObj(id -> item(Key.of("Item", id))).toList();
      store.putAll(items);
      referee.landed(Side.SOURCE, items.stream().<Mutation>map(Catalog.EMPTY::put).toList(), true);
      catalog =
          Catalogs.read(
              Reads.get(backends.get(Side.SOURCE), SystemKeys.CATALOG, Call.within(TICK)));
    }
    for (int i = 0; i < 3; i++) {
      Application application = new Application();
      scheduler.spawn(threads, application::work);
      scheduler.spawn(threads, application::mirror);
    }
    scheduler.spawn(threads, this::coordinate);
    scheduler.spawn(threads, this::coordinate);
    scheduler.spawn(threads, this::writeWithoutTheAdapter);
    scheduler.run();
    if (referee.violation() != null) {
      return;
    }
    try (Store alone = Store.open(backends.get(Side.TARGET), SCHEMA, OPTIONS)) {
      if (alone.get(COUNTER).map(counter -> counter.getLong("value")).orElse(0L) != increments) {
        referee.fail("an increment with an idempotency key was not applied exactly once", null);
      } else if (!alone
          .list(Query.of("Item").orderBy("value"))
          .equals(
              alone.stream(Query.of("Item"))
                  .sorted(Comparator.comparing(item -> item.getLong("value")))
                  .toList())) {
        referee.fail("the index on the target is wrong", null);
      }
    }
  }

  private boolean running() {
    if (scheduler.nanoTime() > TICK.toNanos() * 100_000) {
      referee.fail("the move does not end", null);
    }
    return !moved && referee.violation() == null;
  }

  /** Runs a step, and returns whether it ended well. Only errors that promise nothing may come. */
  private boolean attempt(SimulatedProcess process, Runnable step) {
    try {
      step.run();
      return true;
    } catch (ConflictException
        | CommitUnknownException
        | UnavailableException
        | BatchException
        | MigrationException expected) {
      return false;
    } catch (RuntimeException | Error e) {
      if (!process.isDead()) {
        referee.fail("unexpected " + e, e);
      }
      return false;
    }
  }

  private Entity item(Key key) {
    return Entity.builder(key).set("value", ++values).build();
  }

  /** An instance that nobody redeployed. Whatever it is allowed to write must last. */
  private void writeWithoutTheAdapter() {
    while (running()) {
      SimulatedProcess process = new SimulatedProcess(scheduler, referee, backends, sabotage, true);
      // Until the start has completed, the target is any other store.
      Side side = random.nextBoolean() && referee.hasStarted() ? Side.TARGET : Side.SOURCE;
      try (Store plain = Store.open(process.plain(side), SCHEMA, OPTIONS)) {
        for (int i = 0; i < 5 && running() && !process.isDead(); i++) {
          scheduler.pass(1 + random.nextInt(150));
          attempt(process, () -> putUnlessRefused(plain));
        }
      }
    }
  }

  private void putUnlessRefused(Store plain) {
    try {
      plain.put(item(Key.of("Item", 1 + random.nextInt(ITEMS))));
    } catch (FeatureRequiredException refused) {
      referee.refused();
    }
  }

  private void coordinate() {
    while (running()) {
      SimulatedProcess process =
          new SimulatedProcess(scheduler, referee, backends, sabotage, false);
      // A finish that verifies takes long, and mostly loses to the other coordinator's rollback.
      Migration migration =
          new Migration(process.stores(), options.verifiesAtFinish(random.nextInt(4) == 0));
      while (running() && !process.isDead()) {
        scheduler.pass(1 + random.nextInt(30));
        attempt(process, () -> nextStep(migration));
      }
    }
  }

  private void nextStep(Migration migration) {
    String name = group.name();
    List<GroupStatus> status = migration.status();
    if (!status.isEmpty() && !status.get(0).verification().isClean()) {
      referee.fail("a mismatch was reported: " + status.get(0).verification(), null);
    }
    int dice = random.nextInt(10);
    switch (status.isEmpty() ? Phase.STARTING : status.get(0).phase()) {
      case STARTING -> migration.start(group);
      case DUAL_WRITE -> migration.backfill(name);
      case BACKFILLED -> migration.verify(name);
      case VERIFIED -> migration.cutover(name);
      case FROZEN -> {
        if (dice < 4) {
          migration.abort(name);
        } else if (dice < 6) {
          migration.cutover(name);
        } else if (dice < 7) {
          migration.rollback(name);
        }
      }
      case CUT_OVER -> {
        if (dice < 5) {
          migration.rollback(name);
        } else if (dice < 6) {
          migration.verify(name);
        } else {
          migration.finish(name);
        }
      }
      case FINISHED -> {
        migration.finish(name);
        migration.purge(name);
      }
      case PURGED -> moved = true;
      case CANCELLING -> referee.fail("the source went solo", null);
    }
  }

  /** A process that starts again whenever it has died. */
  private final class Application {
    private SimulatedProcess process;
    private MigratingBackend backend;
    private Store store;

    Application() {
      boot();
    }

    private void boot() {
      process = new SimulatedProcess(scheduler, referee, backends, sabotage, true);
      backend = new MigratingBackend(process.stores(), false);
      store = Store.open(backend, SCHEMA, OPTIONS);
    }

    void mirror() {
      while (running()) {
        scheduler.pass(1 + random.nextInt(80));
        MirrorWorker worker = backend.mirror();
        attempt(process, random.nextInt(6) == 0 ? worker::round : worker::flush);
      }
    }

    void work() {
      while (running()) {
        Key key = Key.of("Item", 1 + random.nextInt(ITEMS));
        switch (random.nextInt(8)) {
          case 0, 1 -> write(key, item(key));
          case 2 -> write(key, null);
          case 3 ->
              call(
                  () ->
                      store.putAll(List.of(item(key), item(Key.of("Item", 1 + key.id() % ITEMS)))));
          case 4 -> increment(key);
          case 5 ->
              read(
                  key,
                  () ->
                      store.stream(Query.of("Item"))
                          .filter(item -> item.key().equals(key))
                          .findAny());
          case 6 -> read(key, () -> random.nextInt(4) == 0 ? fullCommit(key) : store.get(key));
          default -> read(key, () -> store.get(key));
        }
      }
      store.close();
    }

    /** A put beside so many checks that the gate and the marker have no room. */
    private Optional<Entity> fullCommit(Key key) {
      Entity entity = item(key);
      List<Mutation> mutations = new ArrayList<>(List.of(catalog.put(entity)));
      LongStream.rangeClosed(ITEMS + 1, ITEMS + 99)
          .forEach(id -> mutations.add(Mutation.check(Key.of("Item", id), Version.ABSENT)));
      Outcome outcome = backend.commit(mutations, catalog, Call.within(YEAR));
      if (outcome.status() != Outcome.Status.APPLIED) {
        throw new UnavailableException("The commit was not acknowledged", outcome.cause());
      }
      return Optional.of(entity);
    }

    private boolean call(Runnable operation) {
      scheduler.pass(1 + random.nextInt(40));
      if (process.isDead()) {
        store.close();
        boot();
      }
      return attempt(process, operation);
    }

    private void write(Key key, @Nullable Entity entity) {
      read(
          key,
          () -> {
            if (entity == null) {
              store.delete(key);
            } else {
              store.put(entity);
            }
            return Optional.ofNullable(entity);
          });
    }

    /** What an operation acknowledges must have been the key's state at some time while it ran. */
    private void read(Key key, Supplier<Optional<Entity>> operation) {
      call(
          () -> {
            List<Optional<Entity>> history = referee.history(key);
            int first = history.size() - 1;
            Optional<Entity> seen = operation.get();
            if (!history.subList(first, history.size()).contains(seen)) {
              referee.fail("a stale or lost state of " + key + " was acknowledged", null);
            }
          });
    }

    /** Tries until it is acknowledged, through crashes too. */
    private void increment(Key key) {
      TransactionOptions once =
          TransactionOptions.defaults().maxAttempts(1).idempotencyKey("increment-" + ++increments);
      Consumer<Transaction> body =
          tx -> {
            long count = tx.get(COUNTER).map(counter -> counter.getLong("value")).orElse(0L);
            tx.put(Entity.builder(COUNTER).set("value", count + 1).build());
            tx.put(item(key));
          };
      for (boolean done = false; !done && referee.violation() == null; ) {
        done = call(() -> store.transact(once, body));
      }
    }
  }
}
