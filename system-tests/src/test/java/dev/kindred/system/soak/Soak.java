package dev.kindred.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Rate;
import dev.kindred.Store;
import dev.kindred.conformance.Faults;
import dev.kindred.conformance.Storage;
import dev.kindred.spi.Backend;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The soak of one backend. It has a JVM to itself, so every thread and socket there is its own. */
public final class Soak {
  /** One request in so many meets a fault. */
  public static final int FAULT_ODDS = 25;

  private static final int WORKERS = 4;
  private static final int ROUNDS = 10;

  private static final long HEAP_GROWTH = 3_000_000;
  private static final int POOL_GROWTH = 32;
  private static final Duration WIND_DOWN = Duration.ofSeconds(30);
  private static final BulkOptions BULK = BulkOptions.defaults().rate(Rate.unlimited());
  private static final Logger GOOGLE = Logger.getLogger("com.google.cloud");
  private static final AtomicLong FAULTS = new AtomicLong();

  private Soak() {}

  /**
   * Takes the seconds to run, the operations a second, a store's URL, and for a remote store its
   * URL through a fault proxy. The properties {@code soak.target} and {@code soak.redis} give the
   * URLs for {@link AllLayers}.
   */
  public static void main(String[] args) {
    GOOGLE.setLevel(Level.WARNING);
    try {
      SocketChannel.open().close(); // The JDK keeps a socket of its own from the first use on.
      Footprint before = Footprint.now();
      try (Storage storage = storage(args[2])) {
        run(
            Duration.ofSeconds(Long.parseLong(args[0])),
            Duration.ofSeconds(WORKERS).dividedBy(Long.parseLong(args[1])),
            storage,
            args.length > 3 ? () -> Backend.open(args[3]) : () -> storage.open(Soak::nextFault));
      }
      checkNothingIsLeft(before);
      System.exit(0);
    } catch (Exception | AssertionError e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static Storage storage(String url) {
    return url.equals("mem:") ? Storage.of(Backend.open(url)) : () -> Backend.open(url);
  }

  static Faults.Fault nextFault(boolean write) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    if (random.nextInt(FAULT_ODDS) > 0) {
      return Faults.Fault.NONE;
    }
    FAULTS.incrementAndGet();
    LockSupport.parkNanos(Duration.ofMillis(random.nextInt(20)).toNanos());
    return List.of(Faults.Fault.THROTTLE, Faults.Fault.DROP_REQUEST, Faults.Fault.DROP_REPLY)
        .get(random.nextInt(3));
  }

  private static void run(
      Duration time, Duration interval, Storage storage, Supplier<Backend> faulty)
      throws IOException, InterruptedException, ExecutionException {
    String target = System.getProperty("soak.target");
    Layers layers =
        target == null
            ? Layers.NONE
            : new AllLayers(faulty, target, System.getProperty("soak.redis"));
    Supplier<Store> opener = () -> Store.open(layers.around(faulty.get(), true), layers.schema());
    try (Store sound = Store.open(layers.around(storage.open(), false), layers.schema())) {
      sound.applySchema();
      Bank bank = new Bank(sound);
      try (Store store = opener.get();
          layers) {
        layers.start(store);
        List<Worker> workers =
            IntStream.rangeClosed(1, WORKERS)
                .mapToObj(owner -> new Worker(owner, store, opener, bank, layers))
                .toList();
        together(workers, Worker::warmUp);
        List<Footprint> footprints = new ArrayList<>();
        for (int round = 1; round <= ROUNDS; round++) {
          runRound(round, workers, layers, time.dividedBy(ROUNDS), interval);
          sound.admin().deleteReceipts(Duration.ZERO, BULK).requireComplete();
          footprints.add(Footprint.now());
          System.out.printf("round %d: %s%n", round, footprints.get(round - 1));
        }
        checkProgress(workers);
        workers.forEach(worker -> worker.audit(sound));
        bank.checkBalance(sound);
        bank.checkPayments(sound);
        checkIndexes(sound);
        layers.check(sound);
        checkGrowth("bytes of heap", footprints, Footprint::heap, HEAP_GROWTH);
        checkGrowth(
            "threads",
            footprints,
            footprint -> footprint.threads().size(),
            POOL_GROWTH + layers.pools());
        checkGrowth(
            "descriptors",
            footprints,
            footprint -> footprint.descriptors().size(),
            POOL_GROWTH + layers.pools());
      }
    }
  }

  /** The load goes on for the round's time, and for as long as the layers' work takes. */
  private static void runRound(
      int round, List<Worker> workers, Layers layers, Duration time, Duration interval)
      throws InterruptedException, ExecutionException {
    FutureTask<?> step = new FutureTask<>(() -> layers.during(round), null);
    new Thread(step, "soak-step").start();
    do {
      together(workers, worker -> worker.run(time, interval));
    } while (!step.isDone());
    step.get();
  }

  private static void together(List<Worker> workers, Consumer<Worker> work)
      throws InterruptedException, ExecutionException {
    List<FutureTask<?>> tasks = new ArrayList<>();
    for (Worker worker : workers) {
      FutureTask<?> task = new FutureTask<>(() -> work.accept(worker), null);
      tasks.add(task);
      new Thread(task, "soak-worker").start();
    }
    for (FutureTask<?> task : tasks) {
      task.get();
    }
  }

  private static void checkProgress(List<Worker> workers) {
    long operations = workers.stream().mapToLong(worker -> worker.operations).sum();
    long failures = workers.stream().mapToLong(worker -> worker.failures).sum();
    System.out.printf("%d operations, of which %d raised an error%n", operations, failures);
    if (FAULTS.get() > 0) {
      System.out.printf("%d faults around the backend's calls%n", FAULTS.get());
    }
    assertThat(failures).as("failed operations").isLessThan(operations / 4);
  }

  /** Compares each index with the entities, again if a late write landed meanwhile. */
  private static void checkIndexes(Store store) {
    List<Entity> items;
    List<List<Entity>> byOwner;
    List<List<Entity>> byTag;
    do {
      items = store.list(Items.ALL);
      byOwner =
          IntStream.rangeClosed(1, WORKERS).mapToObj(Items::ownedBy).map(store::list).toList();
      byTag =
          LongStream.range(0, Items.TAGS)
              .mapToObj(tag -> store.list(Items.ALL.eq("tags", tag)))
              .toList();
    } while (!items.equals(store.list(Items.ALL)));

    assertThat(byOwner.stream().flatMap(List::stream))
        .containsExactlyElementsOf(
            items.stream()
                .sorted(
                    Comparator.<Entity>comparingLong(item -> item.getLong("owner"))
                        .thenComparingLong(item -> -item.getLong("rank")))
                .toList());
    for (int i = 0; i < Items.TAGS; i++) {
      long tag = i;
      assertThat(byTag.get(i))
          .isEqualTo(items.stream().filter(item -> item.getList("tags").contains(tag)).toList());
    }
  }

  /** Pools swell and shrink, but a leak raises the low mark. The first round only fills them. */
  private static void checkGrowth(
      String what, List<Footprint> rounds, ToLongFunction<Footprint> measure, long allowed) {
    long early = rounds.subList(1, 4).stream().mapToLong(measure).min().orElseThrow();
    long late = rounds.subList(ROUNDS - 3, ROUNDS).stream().mapToLong(measure).min().orElseThrow();
    assertThat(late - early).as("growth in %s", what).isLessThan(allowed);
  }

  /** Kindred's threads end with {@code close()}; those of a vendor's client may take a moment. */
  private static void checkNothingIsLeft(Footprint before)
      throws IOException, InterruptedException {
    long closed = System.nanoTime();
    assertThat(Footprint.liveThreads()).noneMatch(name -> name.startsWith("kindred"));
    while (System.nanoTime() - closed < WIND_DOWN.toNanos()
        && !(before.threads().containsAll(Footprint.liveThreads())
            && before.descriptors().containsAll(Footprint.openDescriptors()))) {
      Thread.sleep(50);
    }
    Footprint after = Footprint.now();
    System.out.printf(
        "before opening: %s%n%d ms after closing: %s%n",
        before, (System.nanoTime() - closed) / 1_000_000, after);
    assertThat(after.threads()).isSubsetOf(before.threads());
    assertThat(after.descriptors()).isSubsetOf(before.descriptors());
  }
}
