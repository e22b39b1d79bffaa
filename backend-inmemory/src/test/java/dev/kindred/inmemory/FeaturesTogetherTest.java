package dev.kindred.inmemory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Transaction;
import dev.kindred.Unindexed;
import dev.kindred.conformance.Storage;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Traits;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Where two features of the Store meet, whatever the backend. */
class FeaturesTogetherTest {
  private static final Key KEY = Key.of("Lock", 1);
  private static final Instant END = Instant.parse("2200-01-01T00:00:00Z");
  private static final Schema EXPIRING = Schema.expiring("Lock", "until");
  private static final Index NAME = Index.on("Lock").equalTo("name").unique();

  private final InMemoryBackend backend = new InMemoryBackend();
  private volatile Instant now = END.minusSeconds(1);
  private volatile Runnable beforeNextCommit = () -> {};

  private Store open(Schema schema) {
    return Store.open(
        new ForwardingBackend(backend) {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            Runnable action = beforeNextCommit;
            beforeNextCommit = () -> {};
            action.run();
            return super.commit(mutations, catalog, call);
          }

          @Override
          public Traits traits() {
            return super.traits().roundTrips(true);
          }

          @Override
          public void close() {}
        },
        schema,
        StoreOptions.defaults()
            .catalogLease(Duration.ofMillis(50), Duration.ofSeconds(5))
            .clock(((InstantSource) () -> now).withZone(ZoneOffset.UTC)));
  }

  private static Entity lock(long id, Instant until) {
    return Entity.builder(Key.of("Lock", id)).set("name", "door").set("until", until).build();
  }

  @Test
  void anEntityThatHadExpiredWhenAUniqueIndexWasBuiltTakesItsValueWhenPutAgain() {
    try (Store old = open(EXPIRING);
        Store store = open(Schema.of(EXPIRING, NAME))) {
      old.putAll(List.of(lock(1, END), lock(2, END)));
      now = END;
      store.applySchema();
      store.put(lock(1, END.plusSeconds(1)));
      assertThatThrownBy(() -> store.put(lock(3, END.plusSeconds(1))))
          .isInstanceOf(DuplicateValueException.class);
      assertThat(store.count(Query.of("Lock").eq("name", "door"))).isEqualTo(1);
    }
  }

  @Test
  void anExpiryThatIsDroppedOnATenantViewRevivesNothingElsewhere() {
    try (Store store = open(EXPIRING)) {
      store.put(lock(1, END));
      now = END;
      store.inNamespace("acme").admin().drop(EXPIRING);
      assertThat(store.get(KEY)).isEmpty();
    }
  }

  @Test
  void aPatchThatItsCommitRefusesFailsNoneThatWaitedWithIt() throws Exception {
    try (Store store = open(Schema.of(NAME))) {
      store.put(lock(1, END));
      List<Long> tooMany = LongStream.rangeClosed(0, Limits.UNIQUE_VALUES).boxed().toList();
      var sound = new FutureTask<>(() -> store.patch(Patch.of(KEY).add("n", 1)));
      var refused = new FutureTask<>(() -> store.patch(Patch.of(KEY).set("name", tooMany)));
      beforeNextCommit = () -> List.of(sound, refused).forEach(FeaturesTogetherTest::queue);
      store.patch(Patch.of(KEY).set("name", "gate"));

      assertThat(sound.get()).isTrue();
      assertThatThrownBy(refused::get).hasCauseInstanceOf(LimitExceededException.class);
      assertThat(store.get(KEY).orElseThrow().getLong("n")).isEqualTo(1);
    }
  }

  record Lock(@Id long id, @Unindexed String note) {}

  @Test
  void aPutIsNotRefusedForWhatItsKeyHeldWhenItWasLastRead() {
    try (Store store = open(Schema.of())) {
      String half = "x".repeat(Limits.ENTITY_BYTES / 2);
      Repository<Lock> locks = store.repository(Lock.class);
      store.put(Entity.builder(KEY).setUnindexed("legacy", half).build());
      assertThat(locks.get(KEY)).isPresent();
      store.patch(Patch.of(KEY).remove("legacy"));
      locks.put(new Lock(1, half));
      assertThat(store.get(KEY).orElseThrow().names()).containsExactly("note");
    }
  }

  /** Returns when the patch waits for its turn. */
  private static void queue(Runnable patch) {
    Thread thread = new Thread(patch);
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  record Handle(@Id long id, String name) {}

  @Test
  void aTransactionTrustsAUniqueIndexOnlyWhileItIsReady() {
    Index unique = Index.on("Handle").equalTo("name").unique();
    Storage storage = Storage.of(new InMemoryBackend());
    try (Store old = Store.open(storage.open(), Schema.of());
        Store store = Store.open(storage.open(), Schema.of(unique))) {
      old.repository(Handle.class).put(new Handle(1, "ann"));
      Function<Transaction, Optional<Handle>> find =
          tx -> tx.repository(Handle.class).findUnique(Handle::name, "ann");
      assertThatThrownBy(() -> store.transactAndGet(find))
          .isInstanceOf(IndexNotReadyException.class);

      store.applySchema();
      assertThat(store.transactAndGet(find)).contains(new Handle(1, "ann"));

      assertThatThrownBy(
              () ->
                  store.transact(
                      tx -> {
                        tx.repository(Handle.class).findUnique(Handle::name, "bob");
                        old.admin().drop(unique);
                        tx.put(Entity.builder(Key.of("Other", 1)).build());
                      }))
          .isInstanceOf(IndexNotReadyException.class);
      assertThat(store.get(Key.of("Other", 1))).isEmpty();
    }
  }
}
