package dev.kindred.system.soak;

import static dev.kindred.system.soak.Ledger.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thread's load. It alone writes its items, so its ledger can check every read of them. */
final class Worker {
  /** Above this many items it adds none, so that the data stops growing. */
  private static final int ITEMS = 30;

  /** Shorter than some injected delays, so that requests land after their caller gave up. */
  private static final Duration IMPATIENT = Duration.ofMillis(250);

  /** Each operation, and how many in 200 it makes up. */
  private enum Operation {
    GET(50, Worker::get),
    GET_ALL(10, Worker::getAll),
    PUT(34, Worker::put),
    PUT_IF_UNCHANGED(16, Worker::putIfUnchanged),
    DELETE(14, Worker::delete),
    BATCH(10, Worker::batch),
    TRANSFER(14, (worker, store) -> worker.bank.transfer(store, worker.random)),
    TRANSFER_ONCE(
        10, (worker, store) -> worker.bank.transferOnce(store, worker.patient, worker.random)),
    CHECK_BALANCE(4, (worker, store) -> worker.bank.checkBalance(store)),
    PAGES(10, Worker::pages),
    ABANDONED_STREAM(10, Worker::abandonStream),
    ASYNC(15, Worker::async),
    LARGE(2, Worker::large),
    OTHER_STORE(1, (worker, unused) -> worker.useOtherStore());

    @SuppressWarnings("ImmutableEnumChecker") // They hold no state.
    final BiConsumer<Worker, Store> action;

    final int share;

    Operation(int share, BiConsumer<Worker, Store> action) {
      this.share = share;
      this.action = action;
    }
  }

  private final int owner;
  private final Store patient;
  private final Supplier<Store> opener;
  private final Bank bank;
  private final Layers layers;
  private final Random random = new Random();
  private final Ledger ledger = new Ledger();
  private final List<Operation> mix = new ArrayList<>();
  private long serial;
  long operations;
  long failures;

  Worker(int owner, Store store, Supplier<Store> opener, Bank bank, Layers layers) {
    this.layers = layers;
    this.owner = owner;
    this.patient = store;
    this.opener = opener;
    this.bank = bank;
    for (Operation operation : Operation.values()) {
      mix.addAll(Collections.nCopies(operation.share, operation));
    }
  }

  /** Runs each operation once, so that the shortest soak leaves none out. */
  void warmUp() {
    for (Operation operation : Operation.values()) {
      attempt(() -> operation.action.accept(this, patient));
    }
  }

  /** Starts a random operation each {@code interval}, or as fast as it can if that is too often. */
  void run(Duration time, Duration interval) {
    long next = System.nanoTime();
    for (long end = next + time.toNanos(); end - System.nanoTime() > 0; ) {
      Store store = random.nextInt(10) == 0 ? patient.withTimeout(IMPATIENT) : patient;
      attempt(() -> mix.get(random.nextInt(mix.size())).action.accept(this, store));
      next += interval.toNanos();
      LockSupport.parkNanos(next - System.nanoTime());
    }
  }

  /** Checks all that this worker wrote against a store without faults. */
  void audit(Store store) {
    read(store, ledger.keys());
    long began = System.nanoTime();
    ledger.listed(store.list(Items.ALL.ancestor(Key.of("Owner", owner))), began);
  }

  private void attempt(Runnable operation) {
    operations++;
    try {
      operation.run();
    } catch (UnavailableException | CommitUnknownException | ConflictException e) {
      failures++;
    }
  }

  private void get(Store store) {
    get(store, anyKey());
  }

  private void get(Store store, Key key) {
    long began = System.nanoTime();
    ledger.read(key, store.get(key).orElse(null), began);
  }

  private void getAll(Store store) {
    read(store, someKeys(20));
  }

  private void read(Store store, List<Key> keys) {
    long began = System.nanoTime();
    Map<Key, Entity> found = store.getAll(keys);
    keys.forEach(key -> ledger.read(key, found.get(key), began));
  }

  private void put(Store store) {
    put(store, anyKey());
  }

  private void put(Store store, Key key) {
    long stamp = ++serial;
    write(key, stamp, () -> store.put(Items.item(key, stamp)));
  }

  private void putIfUnchanged(Store store) {
    Key key = anyKey();
    long handOvers = layers.handOvers();
    Version version = store.getVersioned(key).map(Versioned::version).orElse(Version.ABSENT);
    long stamp = ++serial;
    try {
      write(key, stamp, () -> store.putIfUnchanged(Items.item(key, stamp), version));
    } catch (ConflictException e) {
      boolean samePrimary = handOvers % 2 == 0 && handOvers == layers.handOvers();
      if (samePrimary && !ledger.inDoubt(key)) {
        throw new AssertionError("A conflict on " + key + ", which nobody else wrote", e);
      }
    }
  }

  private void delete(Store store) {
    Key key = anyKey();
    write(key, ABSENT, () -> store.delete(key));
  }

  private void batch(Store store) {
    List<Write> writes = new ArrayList<>();
    for (Key key : someKeys(12)) {
      writes.add(random.nextInt(4) == 0 ? Write.delete(key) : Write.put(Items.item(key, ++serial)));
    }
    List<WriteResult> results = store.write(writes);
    for (int i = 0; i < writes.size(); i++) {
      Entity item = writes.get(i).entity();
      note(
          writes.get(i).key(),
          item == null ? ABSENT : item.getLong("stamp"),
          results.get(i).error());
    }
    for (WriteResult result : results) {
      if (!result.applied()) {
        throw result.error();
      }
    }
  }

  private void pages(Store store) {
    long began = System.nanoTime();
    Page<Entity> page = store.page(Items.ownedBy(owner), 12);
    List<Entity> all = new ArrayList<>(page.items());
    while (page.next().isPresent()) {
      page = store.page(Items.ownedBy(owner), 12, page.next().get());
      all.addAll(page.items());
    }
    assertThat(all.stream().map(item -> item.getLong("rank")).toList())
        .isSortedAccordingTo(Comparator.reverseOrder());
    ledger.listed(all, began);
  }

  private void abandonStream(Store store) {
    long tag = random.nextLong(Items.TAGS);
    var results = store.stream(Items.ALL.eq("tags", tag)).iterator();
    if (results.hasNext()) {
      assertThat(results.next().getList("tags")).contains(tag);
    }
  }

  /** Puts two items and gets others, all at once, and cancels one more call. */
  private void async(Store store) {
    long began = System.nanoTime();
    List<Runnable> joins = new ArrayList<>();
    for (Key key : someKeys(12)) {
      if (joins.size() < 2) {
        long stamp = ++serial;
        CompletableFuture<Key> put = store.async().put(Items.item(key, stamp));
        joins.add(() -> write(key, stamp, () -> join(put)));
      } else {
        CompletableFuture<Optional<Entity>> get = store.async().get(key);
        joins.add(() -> ledger.read(key, join(get).orElse(null), began));
      }
    }
    store.async().get(anyKey()).cancel(true);
    joins.forEach(this::attempt);
  }

  private void large(Store store) {
    Key key = Items.key(owner, 0, true);
    put(store, key);
    get(store, key);
    write(key, ABSENT, () -> store.delete(key));
  }

  /** Closes a store that has a call under way. */
  private void useOtherStore() {
    CompletableFuture<Long> count;
    try (Store other = opener.get()) {
      put(other);
      get(other);
      count = other.async().count(Items.ownedBy(owner));
    }
    join(count);
  }

  private void write(Key key, long stamp, Runnable call) {
    try {
      call.run();
      note(key, stamp, null);
    } catch (StoreException e) {
      note(key, stamp, e);
      throw e;
    }
  }

  /** Any error but an unknown outcome promises that nothing was written. */
  private void note(Key key, long stamp, @Nullable StoreException error) {
    if (error == null) {
      ledger.applied(key, stamp);
    } else if (error instanceof CommitUnknownException) {
      ledger.unknown(key, stamp);
    }
  }

  private Key anyKey() {
    return someKeys(1).get(0);
  }

  /** Known keys, and new ones in place of those deleted, so that a leak for each key shows. */
  private List<Key> someKeys(int count) {
    List<Key> keys = new ArrayList<>(ledger.keys());
    keys.remove(Items.key(owner, 0, true));
    while (keys.size() < ITEMS) {
      keys.add(Items.key(owner, ++serial, false));
    }
    Collections.shuffle(keys, random);
    return keys.subList(0, count);
  }

  private static <T> T join(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof StoreException cause ? cause : e;
    }
  }
}
