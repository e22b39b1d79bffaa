package dev.kindred.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.EntityOperations;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A source and a target in memory, and processes on them that share a clock which skips waits. */
abstract class TwoStores {
  static final String ALL = "all";
  static final Key K = Key.of("Item", "k");
  static final Schema SCHEMA = Schema.of(Index.on("Item").asc("value"), Schema.guarded("Line"));

  final InMemoryBackend sourceBackend = new InMemoryBackend(1);
  final InMemoryBackend targetBackend = new InMemoryBackend(2);
  final Environment clock = new SkippingClock();
  private final List<AutoCloseable> opened = new ArrayList<>();

  /** The stores as a client other than Kindred sees them. */
  final Store source = closeLater(Store.open(foreign(sourceBackend), SCHEMA));

  final Store target = closeLater(Store.open(foreign(targetBackend), SCHEMA));
  final Node app = new Node();
  final Node operator = new Node();
  final Store store = app.store;
  final Migration migration = operator.migration;

  /** A process that mirrors only when told to. */
  final class Node {
    final Tap toSource = new Tap(sourceBackend);
    final Tap toTarget = new Tap(targetBackend);
    final Stores stores = new Stores(toSource, toTarget, clock);
    final MigratingBackend backend = new MigratingBackend(stores, false);
    final MirrorWorker mirror = backend.mirror();
    final Store store = closeLater(Store.open(backend, SCHEMA));
    final Migration migration = new Migration(stores, MigrationOptions.defaults());
  }

  static final class SkippingClock extends Environment {
    private final AtomicLong skipped = new AtomicLong();
    private final Random random = new Random(1);

    @Override
    Random random() {
      return random;
    }

    @Override
    long nanoTime() {
      return super.nanoTime() + skipped.get();
    }

    @Override
    void sleep(Duration time) {
      skipped.addAndGet(Math.max(0, time.toNanos()));
    }

    /** Other processes go on using it. */
    @Override
    void close() {}
  }

  /** A side as a client sees it that no move can refuse, such as a cloud console. */
  static Backend foreign(Backend side) {
    Traits traits = side.traits().honouring(MoveFeatures.NAME);
    return new ForwardingBackend(side) {
      @Override
      public Traits traits() {
        return traits;
      }
    };
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    opened.add(resource);
    return resource;
  }

  @BeforeEach
  final void createCatalog() {
    source.applySchema();
  }

  @AfterEach
  final void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  /** Takes a group to where it can be cut over. */
  final void prepare(KindGroup group) {
    migration.start(group);
    migration.backfill(group.name());
    assertThat(migration.verify(group.name()).examples()).isEmpty();
  }

  final void prepareAll() {
    prepare(KindGroup.all());
  }

  final Phase phase(String group) {
    return migration.status(group).phase();
  }

  static Entity item(Key key, long value) {
    return Entity.builder(key).set("value", value).build();
  }

  static List<Entity> items(int count) {
    return LongStream.rangeClosed(1, count).mapToObj(id -> item(Key.of("Item", id), id)).toList();
  }

  /** The value under a key, or 0 if it is absent. */
  static long value(EntityOperations from, Key key) {
    return from.get(key).map(entity -> entity.getLong("value")).orElse(0L);
  }

  static Consumer<Transaction> adding(long amount, Key... keys) {
    return tx -> Arrays.stream(keys).forEach(key -> tx.put(item(key, value(tx, key) + amount)));
  }

  static void assertRefused(Runnable step, String... reasons) {
    assertThatThrownBy(step::run)
        .isInstanceOf(MigrationException.class)
        .hasMessageContainingAll(reasons);
  }

  static void assertCrashes(Runnable step) {
    assertThatThrownBy(step::run).isInstanceOf(SimulatedProcess.Crash.class);
  }
}
