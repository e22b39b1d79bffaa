package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Workers;
import dev.kindred.testing.FaultProxy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes that share requests, counted at the wire. */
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
