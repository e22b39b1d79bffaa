package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kindred.BatchException;
import dev.kindred.CommitUnknownException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.UnavailableException;
import dev.kindred.conformance.Faults.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** No write is applied twice, none is acknowledged and lost, and what is unknown is called so. */
final class FaultsTopic extends Topic {
  private static final String KIND = "Faulted";

  /**
   * One way to change one key.
   *
   * @param before the key's {@code n} beforehand; 0 stands for no entity
   * @param after its {@code n} once the write is applied
   */
  private record WritePath(String name, long before, long after, BiConsumer<Store, Key> write) {}

  private long trials;

  @Override
  Schema schema() {
    return Schema.of(Index.on(KIND).asc("n"));
  }

  @Rule
  void aThrottledOrAbortedWriteIsSentAgainUntilItIsStored() {
    paths()
        .forEach(
            path ->
                assertThat(tryAtEachRequest(path, Fault.THROTTLE))
                    .as(path.name)
                    .containsOnly(true));
  }

  @Rule
  void aLostRequestIsResentOrCalledUnknown() {
    paths().forEach(path -> tryAtEachRequest(path, Fault.DROP_REQUEST));
  }

  @Rule
  void aLostReplyIsNeverAConflictAndItsWriteIsNeverAppliedAgain() {
    paths().forEach(path -> tryAtEachRequest(path, Fault.DROP_REPLY));
  }

  @Rule
  void anIdempotencyKeyResolvesEveryLostMessage() {
    for (Fault fault : List.of(Fault.DROP_REQUEST, Fault.DROP_REPLY)) {
      WritePath path =
          new WritePath(
              "idempotent",
              1,
              2,
              (store, key) -> store.transact(idempotent(key), tx -> increment(tx, key)));
      assertThat(tryAtEachRequest(path, fault)).as("resolved after %s", fault).containsOnly(true);
    }
  }

  @Rule
  void aCallWithAnIdempotencyKeyIsSafeToRepeatAfterAnOutage() {
    Key key = key(KIND, 1);
    given(holding(key, 1));
    Store failing =
        faulty(write -> n(key) == 2 ? Fault.DROP_REQUEST : write ? Fault.DROP_REPLY : Fault.NONE);
    Throwable error =
        catchThrowable(
            () ->
                failing
                    .withTimeout(Duration.ofMillis(300))
                    .transact(idempotent(key), tx -> increment(tx, key)));
    if (error != null && !(error instanceof CommitUnknownException)) {
      assertThat(error).isInstanceOf(UnavailableException.class);
      assertThat(n(key)).as("n after an error that says that nothing was written").isEqualTo(1);
    }
    store().transact(idempotent(key), tx -> increment(tx, key));
    assertThat(n(key)).isEqualTo(2);
  }

  @Rule
  void aPatchWhoseReplyIsLostIsNeverAppliedAgain() {
    Key key = store().put(entity(key("FaultedPatch", 1), "n", 0));
    AtomicBoolean armed = new AtomicBoolean(true);
    Store store = faulty(write -> write && armed.getAndSet(false) ? Fault.DROP_REPLY : Fault.NONE);
    boolean acknowledged = acknowledged(() -> store.patch(Patch.of(key).add("n", 1)));
    assertThat(n(key)).isBetween(acknowledged ? 1L : 0L, 1L);
  }

  @Rule
  void aGeneratedIdIsFixedBeforeTheFirstSend() {
    for (int request = 0; request < 3; request++) {
      Key parent = key("Parent", request + 1);
      AtomicInteger ahead = new AtomicInteger(request);
      Store store =
          faulty(write -> write && ahead.getAndDecrement() == 0 ? Fault.DROP_REPLY : Fault.NONE);
      boolean acknowledged =
          acknowledged(() -> store.put(holding(parent.incompleteChild(KIND), 1)));
      assertThat(store().count(query(KIND).ancestor(parent))).isBetween(acknowledged ? 1L : 0L, 1L);
    }
  }

  @Rule
  void readsAreRetriedThroughEveryFault() {
    List<Entity> entities = numbered(3, n -> holding(key(KIND, n), n));
    store().putAll(entities);
    for (Fault fault : List.of(Fault.THROTTLE, Fault.DROP_REQUEST, Fault.DROP_REPLY)) {
      AtomicBoolean armed = new AtomicBoolean();
      Store store = faulty(write -> armed.getAndSet(false) ? fault : Fault.NONE);
      for (Supplier<Object> read :
          List.<Supplier<Object>>of(
              () -> List.copyOf(store.getAll(keys(entities)).values()),
              () -> store.list(query(KIND)),
              () -> store.list(query(KIND).orderBy("n")),
              () -> store.transactAndGet(tx -> List.copyOf(tx.getAll(keys(entities)).values())))) {
        armed.set(true);
        assertThat(read.get()).as("after %s", fault).isEqualTo(entities);
      }
    }
  }

  @Rule
  void aReadOnlyTransactionIsNeverUnknown() {
    List<Entity> entities = numbered(2, n -> holding(key(KIND, n), n));
    store().putAll(entities);
    AtomicBoolean validating = new AtomicBoolean();
    Map<Key, Entity> read =
        faulty(write -> validating.getAndSet(false) ? Fault.DROP_REPLY : Fault.NONE)
            .transactAndGet(
                tx -> {
                  Map<Key, Entity> found = tx.getAll(keys(entities));
                  validating.set(true);
                  return found;
                });
    assertThat(read.values()).containsExactlyElementsOf(entities);
  }

  @Rule
  void anUnknownOutcomeNamesItsKeyKeepsItsCauseAndLeavesValuesOut() {
    Entity entity = entity(key(KIND, 1), "text", "secret");
    AtomicBoolean armed = new AtomicBoolean(true);
    Store store = faulty(write -> write && armed.getAndSet(false) ? Fault.DROP_REPLY : Fault.NONE);
    Throwable error = catchThrowable(() -> store.put(entity));
    if (error == null) {
      assertThat(stored(entity.key())).isEqualTo(entity);
    } else {
      assertThat(error)
          .isInstanceOf(CommitUnknownException.class)
          .hasMessageContaining(entity.key().toString())
          .hasMessageNotContaining("secret")
          .hasCauseInstanceOf(Throwable.class);
    }
  }

  private List<WritePath> paths() {
    return List.of(
        new WritePath("put", 1, 2, (store, key) -> store.put(holding(key, 2))),
        new WritePath(
            "putAll",
            1,
            2,
            (store, key) ->
                store.putAll(List.of(holding(key, 2), entity(key.child("Sibling", 1))))),
        new WritePath("insert", 0, 2, (store, key) -> store.insert(holding(key, 2))),
        new WritePath(
            "putIfUnchanged",
            1,
            2,
            (store, key) -> store.putIfUnchanged(holding(key, 2), version(key))),
        new WritePath("delete", 1, 0, Store::delete),
        new WritePath(
            "deleteIfUnchanged", 1, 0, (store, key) -> store.deleteIfUnchanged(key, version(key))),
        new WritePath(
            "blind transaction",
            1,
            2,
            (store, key) ->
                store.transact(
                    tx -> tx.putAll(List.of(holding(key, 2), entity(key.child("Sibling", 1)))))),
        new WritePath(
            "indexed patch", 1, 2, (store, key) -> store.patch(Patch.of(key).add("n", 1))),
        new WritePath("increment", 1, 2, (store, key) -> store.transact(tx -> increment(tx, key))));
  }

  /** Runs the write once for each request that it makes, and says when it was acknowledged. */
  private List<Boolean> tryAtEachRequest(WritePath path, Fault fault) {
    Trial clean = new Trial(path, Fault.NONE, 0);
    assertThat(clean.run()).as("%s is acknowledged without faults", path.name).isTrue();
    return IntStream.range(0, clean.requests.get())
        .mapToObj(request -> new Trial(path, fault, request).run())
        .toList();
  }

  /**
   * One write with a fault at one request. If the write has landed when its next request arrives, a
   * rival gets in first and restores the old state, which a second application would undo.
   */
  private final class Trial implements Faults {
    final AtomicInteger requests = new AtomicInteger();
    private final Key key = key(KIND, ++trials);
    private final WritePath path;
    private final Fault fault;
    private final int target;
    private boolean restored;
    private boolean ended;

    Trial(WritePath path, Fault fault, int target) {
      this.path = path;
      this.fault = fault;
      this.target = target;
    }

    @Override
    public Fault next(boolean write) {
      if (!write) {
        return Fault.NONE;
      }
      int request = requests.getAndIncrement();
      if (request == target + 1 && fault == Fault.DROP_REPLY) {
        restoreIfLanded();
      }
      return request == target ? fault : Fault.NONE;
    }

    private synchronized void restoreIfLanded() {
      if (!ended && n(key) == path.after) {
        restored = true;
        setTo(path.before);
      }
    }

    /** Keeps the rival out from now on, and says whether it got in. */
    private synchronized boolean end() {
      ended = true;
      return restored;
    }

    /** Returns whether the write was acknowledged. */
    boolean run() {
      setTo(path.before);
      Store store = faulty(this);
      boolean acknowledged = acknowledged(() -> path.write.accept(store, key));
      String what = path.name + " with " + fault + " at write request " + target;
      assertThat(requests.get()).as("write requests seen of %s", what).isPositive();
      boolean undone = end();
      long n = n(key);
      if (undone) {
        assertThat(n)
            .as("n after %s, which was undone after it landed", what)
            .isEqualTo(path.before);
      } else if (acknowledged) {
        assertThat(n).as("n after %s was acknowledged", what).isEqualTo(path.after);
      } else {
        assertThat(n).as("n after %s was called unknown", what).isIn(path.before, path.after);
      }
      assertThat(store().list(query(KIND).eq("n", Math.max(n, 1)).eq(Query.KEY, key)))
          .as("the index after %s", what)
          .hasSize(n == 0 ? 0 : 1);
      return acknowledged;
    }

    private void setTo(long n) {
      if (n == 0) {
        other().delete(key);
      } else {
        other().put(holding(key, n));
      }
    }
  }

  /** True if the write returns, and false if its outcome is unknown. Any other error fails. */
  private static boolean acknowledged(Runnable write) {
    try {
      write.run();
      return true;
    } catch (CommitUnknownException e) {
      return false;
    } catch (BatchException e) {
      assertThat(e.results())
          .allMatch(result -> result.applied() || result.error() instanceof CommitUnknownException);
      return false;
    }
  }

  private TransactionOptions idempotent(Key key) {
    return TransactionOptions.defaults().idempotencyKey(key.toString()).scopedTo(namespace());
  }

  private static void increment(Transaction tx, Key key) {
    tx.put(holding(key, tx.get(key).orElseThrow().getLong("n") + 1));
  }

  private static Entity holding(Key key, long n) {
    return entity(key, "n", n);
  }

  private long n(Key key) {
    return other().getVersioned(key).map(stored -> stored.value().getLong("n")).orElse(0L);
  }
}
