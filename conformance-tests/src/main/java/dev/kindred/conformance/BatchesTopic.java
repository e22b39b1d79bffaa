package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.kindred.AlreadyExistsException;
import dev.kindred.BatchException;
import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Batches of any size, and what becomes of each key. */
final class BatchesTopic extends Topic {
  private static final String KIND = "Batched";

  @Override
  Schema schema() {
    return Schema.of(Index.on(KIND).asc("rank"));
  }

  @Rule
  void anEmptyBatchDoesNothing() {
    assertThat(store().putAll(List.of())).isEmpty();
    assertThat(store().getAll(List.of())).isEmpty();
    assertThat(store().write(List.of())).isEmpty();
  }

  @Rule
  void getAllGivesWhatExistsInTheOrderOfItsKeys() {
    store().putAll(plain(3));
    List<Key> asked = Stream.of(3, 9, 1, 3, 2).map(id -> key(KIND, id)).toList();
    assertThat(store().getAll(asked).keySet())
        .containsExactly(key(KIND, 3), key(KIND, 1), key(KIND, 2));
  }

  @Rule
  void theLastWriteOfARepeatedKeyWins() {
    Key key = key(KIND, 1);
    assertThat(store().putAll(numbered(3, n -> entity(key, "n", n))))
        .containsExactly(key, key, key);
    assertThat(stored(key).getLong("n")).isEqualTo(3);
    assertThat(store().write(List.of(Write.put(entity(key)), Write.delete(key))))
        .hasSize(2)
        .allMatch(WriteResult::applied);
    assertThat(store().get(key)).isEmpty();
    assertRefused(
        KIND,
        InvalidInputException.class,
        () -> store().write(List.of(Write.insert(entity(key)), Write.delete(key))));
  }

  @Rule
  void oneInvalidEntityRefusesTheWholeBatch() {
    List<Entity> entities = new ArrayList<>(plain(600));
    entities.add(entity(key(KIND, 601), "text", "x".repeat(1_501)));
    assertRefused(KIND, LimitExceededException.class, () -> store().putAll(entities));
  }

  @Rule
  void eachWriteOfABatchStandsOrFallsAlone() {
    List<Entity> before = plain(4);
    store().putAll(before);
    Version stale = version(key(KIND, 2));
    given(entity(key(KIND, 2), "n", -2));
    List<WriteResult> results =
        store()
            .write(
                List.of(
                    Write.put(entity(key(KIND, 1))).ifUnchanged(version(key(KIND, 1))),
                    Write.delete(key(KIND, 2)).ifUnchanged(stale),
                    Write.insert(entity(key(KIND, 3))),
                    Write.delete(key(KIND, 4)),
                    Write.insert(entity(key(KIND, 5)))));
    assertThat(results)
        .extracting(WriteResult::applied)
        .containsExactly(true, false, false, true, true);
    assertThat(results.get(1).error()).isInstanceOf(ConflictException.class);
    assertThat(results.get(2).error()).isInstanceOf(AlreadyExistsException.class);
    assertThat(store().list(query(KIND)))
        .containsExactly(
            entity(key(KIND, 1)),
            entity(key(KIND, 2), "n", -2),
            before.get(2),
            entity(key(KIND, 5)));
  }

  @Rule
  void aFailedBatchSaysWhatBecameOfEachKey() {
    StoreException denied = new StoreException("Denied");
    Store store =
        answering(
            mutation ->
                mutation.key().id() == 2
                    ? Outcome.refused(denied)
                    : mutation.key().id() == 3 ? Outcome.unknown(null) : null);
    List<WriteResult> results =
        catchThrowableOfType(BatchException.class, () -> store.putAll(plain(4))).results();
    assertThat(results).extracting(WriteResult::applied).containsExactly(true, false, false, true);
    assertThat(results.get(1).error()).isSameAs(denied);
    assertThat(results.get(2).error()).isInstanceOf(CommitUnknownException.class);
    assertThat(ids(query(KIND))).containsExactly(1L, 4L);
  }

  @Rule
  void aBackendThatThrowsSomethingUnexpectedLeavesNoKeyUnreported() {
    RuntimeException bug = new IllegalStateException();
    Store store =
        answering(
            mutation -> {
              if (mutation.key().id() == 2) {
                throw bug;
              }
              return null;
            });
    List<WriteResult> results = store.write(plain(3).stream().map(Write::put).toList());
    assertThat(results).extracting(WriteResult::key).isEqualTo(keys(plain(3)));
    assertThat(results.get(1).error()).isInstanceOf(CommitUnknownException.class).hasCause(bug);
    assertThat(results)
        .allMatch(result -> result.applied() || result.error() instanceof CommitUnknownException);
  }

  @Rule
  void writesThatTheServerLeavesUnprocessedAreSentAgain() {
    Set<Key> left = ConcurrentHashMap.newKeySet();
    answering(
            mutation ->
                mutation.key().id() % 6 == 0 && left.add(mutation.key())
                    ? Outcome.notApplied(null)
                    : null)
        .putAll(plain(60));
    assertThat(left).hasSize(10);
    assertThat(store().list(query(KIND))).isEqualTo(plain(60));
  }

  @Rule
  void keysThatTheServerDefersAreAskedForAgain() {
    store().putAll(plain(60));
    Set<Key> left = ConcurrentHashMap.newKeySet();
    Store deferring =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                    Map<Key, Versioned<Entity>> found =
                        new HashMap<>(Reads.lookup(backend, keys, consistency, call));
                    List<Key> deferred =
                        keys.stream()
                            .filter(key -> key.hasId() && key.id() % 6 == 0 && left.add(key))
                            .toList();
                    deferred.forEach(found::remove);
                    return new Lookup(found, deferred);
                  }
                });
    assertThat(deferring.getAll(keys(plain(60))).values()).containsExactlyElementsOf(plain(60));
    assertThat(left).hasSize(10);
    left.clear();
    assertThat(deferring.<Optional<Entity>>transactAndGet(tx -> tx.get(key(KIND, 6)))).isPresent();
  }

  @Rule
  void aBatchOrAResultMayOutgrowAnyOneRequest() {
    List<Entity> entities =
        numbered(401, n -> entity(key("Root", 1).child(KIND, n), "rank", n / 350));
    assertThat(store().putAll(entities)).isEqualTo(keys(entities));
    List<Key> asked = keys(numbered(1_100, n -> entity(key("Root", 1).child(KIND, n))));
    assertThat(store().getAll(asked).values()).containsExactlyElementsOf(entities);
    assertThat(store().list(query(KIND))).isEqualTo(entities);
    assertThat(store().stream(query(KIND).orderBy("rank")).toList()).isEqualTo(entities);
    assertThat(Pages.items(store(), query(KIND).orderBy("rank"), 320)).isEqualTo(entities);
    assertThat(store().count(query(KIND).orderBy("rank"))).isEqualTo(401);
    assertThat(ids(query(KIND).offset(400))).containsExactly(401L);
    store().deleteAll(keys(entities));
    assertThat(store().count(query(KIND))).isZero();
    assertThat(store().count(query(KIND).orderBy("rank"))).isZero();
  }

  @Rule
  void aBatchOrAResultMayHoldMoreBytesThanAnyOneRequest() {
    List<Entity> entities =
        numbered(
            18,
            n ->
                Entity.builder(key(KIND, n))
                    .set("rank", n)
                    .setUnindexed("text", "x".repeat(300_000))
                    .build());
    store().putAll(entities);
    assertThat(store().getAll(keys(entities)).values()).containsExactlyElementsOf(entities);
    assertThat(store().list(query(KIND))).isEqualTo(entities);
    assertThat(store().list(query(KIND).orderBy("rank"))).isEqualTo(entities);
    store().deleteAll(keys(entities));
  }

  private List<Entity> plain(int count) {
    return numbered(count, n -> entity(key(KIND, n), "n", n));
  }

  /** A store on whose backend the function answers for a write, unless it returns null. */
  private Store answering(Function<Mutation, @Nullable Outcome> answer) {
    return decorated(
        backend ->
            new ForwardingBackend(backend) {
              @Override
              public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
                return mutations.stream()
                    .map(mutation -> commit(List.of(mutation), catalog, call))
                    .toList();
              }

              @Override
              public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
                Outcome outcome = answer.apply(mutations.get(0));
                return outcome != null ? outcome : super.commit(mutations, catalog, call);
              }
            });
  }
}
