package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BatchException;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.WriteResult;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Workers;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that share requests or round trips, counted at the wire. */
class SharedCommitsTest {
  private static final Index EMAIL = Index.on("User").equalTo("email").unique();

  private static List<Entity> users(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(id -> Entity.builder(Key.of("User", id)).set("email", "user" + id).build())
        .toList();
  }

  /** Runs a test on a store behind a proxy, which has connected and written before. */
  private static void behindProxy(Backends backend, BiConsumer<Store, FaultProxy> test) {
    backend.behindProxy(
        Schema.of(EMAIL),
        (store, proxy) -> {
          store.putAll(users(1_000, 1_002));
          proxy.clearLog();
          test.accept(store, proxy);
        });
  }

  @ParameterizedTest
  @CsvSource({"DATASTORE, 2", "DYNAMODB, 3", "SPANNER, 3"})
  void aBatchOf45WithAUniqueIndexSharesOneCommit(Backends backend, int trips) {
    behindProxy(
        backend,
        (store, proxy) -> {
          proxy.delay(Duration.ofMillis(200));
          store.putAll(users(1, 46));
          assertThat(proxy.roundTrips()).as("%s", proxy.operations()).isLessThanOrEqualTo(trips);
          assertThat(proxy.count()).as("%s", proxy.operations()).isLessThanOrEqualTo(6);
        });
  }

  record Note(@Id long id, String text) {}

  private static List<Note> notes(int from, int to) {
    return IntStream.range(from, to).mapToObj(id -> new Note(id, "new")).toList();
  }

  /** Holds each of so many requests until all have come, so they are sure to be one round trip. */
  private static void expectTogether(FaultProxy proxy, int requests) {
    CountDownLatch all = new CountDownLatch(requests);
    proxy.clearLog();
    proxy
        .onAny()
        .times(
            requests,
            (request, server) -> {
              all.countDown();
              all.await();
              return server.send(request.body());
            });
  }

  @ParameterizedTest
  @CsvSource({"DATASTORE, 2", "DYNAMODB, 2", "SPANNER, 3"})
  void aRepositorysPutOfANewKeySendsItsReadBesideTheWrite(Backends backend, int requests) {
    behindProxy(
        backend,
        (store, proxy) -> {
          Repository<Note> notes = store.repository(Note.class);
          notes.put(new Note(1, "first"));
          expectTogether(proxy, 2);
          notes.put(new Note(2, "new"));
          assertThat(proxy.operations()).hasSize(requests);
        });
  }

  @ParameterizedTest
  @CsvSource({"DATASTORE, 1", "DYNAMODB, 2", "SPANNER, 1"})
  void aUnionReadsItsBranchesSideBySide(Backends backend, int requestsEach) {
    behindProxy(
        backend,
        (store, proxy) -> {
          Query union = Query.of("User").unionOver("email", List.of("user1000", "user1001"));
          store.list(union);
          expectTogether(proxy, 2);
          assertThat(store.list(union)).hasSize(2);
          assertThat(proxy.operations()).hasSize(2 * requestsEach);
        });
  }

  @Test
  void aRepositorysBatchReadsNothingAfterOneOfNewKeysAndStillKeepsUnknownProperties() {
    behindProxy(
        Backends.DATASTORE,
        (store, proxy) -> {
          Repository<Note> notes = store.repository(Note.class);
          notes.putAll(notes(1, 10));
          proxy.clearLog();
          notes.putAll(notes(10, 20));
          assertThat(proxy.operations()).containsExactly("Commit");

          store.put(Entity.builder(notes.key(25)).set("unknown", "kept").build());
          notes.putAll(notes(20, 30));
          assertThat(notes.list(notes.query())).isEqualTo(notes(1, 30));
          assertThat(store.get(notes.key(25)).orElseThrow().get("unknown")).isEqualTo("kept");

          proxy.clearLog();
          notes.putAll(notes(30, 40));
          assertThat(proxy.operations())
              .as("after a wrong guess")
              .containsExactly("Lookup", "Commit");
        });
  }

  @Test
  void aBatchSaysWhatItWroteIfTheReadAfterAWrongGuessFails() {
    behindProxy(
        Backends.DATASTORE,
        (store, proxy) -> {
          Repository<Note> notes = store.repository(Note.class);
          notes.putAll(notes(1, 3));
          store.put(Entity.builder(notes.key(4)).build());
          // The backend's own lookup, which finds the taken key, comes first.
          proxy.on("Lookup").skip(1).once(Fault.error("PERMISSION_DENIED", "no"));
          assertThatThrownBy(() -> notes.putAll(notes(3, 5)))
              .isInstanceOfSatisfying(
                  BatchException.class,
                  e ->
                      assertThat(e.results())
                          .map(WriteResult::applied)
                          .containsExactly(true, false));
        });
  }

  @Test
  void anInsertWithAUniqueIndexReadsNothing() {
    behindProxy(
        Backends.DATASTORE,
        (store, proxy) -> {
          store.insert(users(1, 2).get(0));
          assertThat(proxy.operations()).containsExactly("Commit");
        });
  }

  @Test
  void additionsToOneKeyFromSixteenThreadsShareCommitsOnDatastore() {
    behindProxy(
        Backends.DATASTORE,
        (store, proxy) -> {
          Key key = store.put(Entity.builder(Key.of("Page", 1)).build());
          proxy.delay(Duration.ofMillis(20)).clearLog();
          Workers threads = new Workers("adder", 16, 0);
          threads
              .parallel()
              .forEach(
                  Collections.nCopies(16, Patch.of(key).add("views", 1)),
                  patch -> IntStream.range(0, 3).forEach(i -> store.patch(patch)));
          threads.close();
          assertThat(proxy.count()).isLessThanOrEqualTo(48);
          assertThat(store.get(key).orElseThrow().getLong("views")).isEqualTo(48);
        });
  }

  @Test
  void aPatchToATakenValueFailsAlthoughTheNextInItsQueueOverwritesIt() throws Exception {
    Key key = Key.of("User", 1);
    List<FutureTask<Boolean>> waiting = new ArrayList<>();
    AtomicReference<Runnable> beforeCommit = new AtomicReference<>(() -> {});
    Backend held =
        new ForwardingBackend(new InMemoryBackend()) {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            beforeCommit.getAndSet(() -> {}).run();
            return super.commit(mutations, catalog, call);
          }
        };
    try (Store store = Store.open(held, Schema.of(EMAIL))) {
      store.putAll(users(1, 3));
      beforeCommit.set(
          () -> {
            for (String email : List.of("user2", "free")) {
              FutureTask<Boolean> patch =
                  new FutureTask<>(() -> store.patch(Patch.of(key).set("email", email)));
              waiting.add(patch);
              Thread thread = new Thread(patch);
              thread.start();
              while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
                LockSupport.parkNanos(1_000_000);
              }
            }
          });
      store.patch(Patch.of(key).set("email", "first"));

      assertThatThrownBy(waiting.get(0)::get).hasCauseInstanceOf(DuplicateValueException.class);
      assertThat(waiting.get(1).get()).isTrue();
      assertThat(store.get(key).orElseThrow().get("email")).isEqualTo("free");
    }
  }

  @Test
  void theBuildOfAUniqueIndexClaimsManyValuesInACommit() {
    AtomicInteger commits = new AtomicInteger();
    Backend counted =
        new ForwardingBackend(new InMemoryBackend()) {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            commits.addAndGet(
                mutations.stream().anyMatch(each -> each.key().kind().equals("Unique:User"))
                    ? 1
                    : 0);
            return super.commit(mutations, catalog, call);
          }
        };
    Store.open(counted, Schema.of()).putAll(users(1, 451));
    Store store = Store.open(counted, Schema.of(EMAIL));
    store.applySchema();
    assertThat(commits.get()).isBetween(10, 30);
    assertThatThrownBy(() -> store.put(users(450, 451).get(0).withKey(Key.of("User", 999))))
        .isInstanceOf(DuplicateValueException.class);
  }
}
