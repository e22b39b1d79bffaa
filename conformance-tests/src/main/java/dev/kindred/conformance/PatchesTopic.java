package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Blob;
import dev.kindred.ConflictException;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Patch;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Version;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Changes to some properties. A kind without indexes takes a backend's native way, if it has one,
 * and an indexed one the Store's.
 */
final class PatchesTopic extends Topic {
  private static final String PLAIN = "Patched";
  private static final String INDEXED = "PatchedIndexed";
  private static final String UNIQUE = "PatchedUnique";

  @Override
  Schema schema() {
    return Schema.of(
        Index.builtIn(INDEXED, "status", "views"),
        Index.on(UNIQUE).equalTo("email").unique(),
        Index.on(INDEXED).equalTo("owner.name"));
  }

  /** Runs a check on a key of each path, with each way to send a patch. */
  private void onEachPath(BiConsumer<Key, Predicate<Patch>> check) {
    for (String kind : List.of(PLAIN, INDEXED)) {
      check.accept(key(kind, 1), store()::patch);
      check.accept(key(kind, 2), patch -> store().transactAndGet(tx -> tx.patch(patch)));
    }
  }

  @Rule
  void aPatchChangesWhatItNamesAndKeepsTheRest() {
    Store store = store();
    Key key = store.put(entity(key(PLAIN, 9), "status", "open", "note", "call", "total", 7));
    // doc:start patch
    boolean done =
        store.patch(
            Patch.of(key)
                .set("status", "paid")
                .add("views", 1)
                .remove("note")
                .onlyIf("status", "open"));
    // doc:end
    assertThat(done).isTrue();
    assertThat(stored(key)).isEqualTo(entity(key, "status", "paid", "views", 1, "total", 7));
  }

  @Rule
  void everyTypeNameAndMarkIsStoredAsAPutWouldStoreIt() {
    List<@Nullable Object> values =
        Arrays.asList(
            null,
            true,
            Long.MIN_VALUE,
            -0.0,
            Double.NaN,
            "",
            "~1",
            Blob.of(new byte[] {0}),
            Instant.EPOCH,
            key("Other", 1),
            new GeoPoint(1, 2),
            List.of(),
            List.of(1, "a"),
            entity(null, "a", 1));
    List<String> names = List.of("status", "a.b", "#v", "_v", "`x`", "size", "a b", "é");
    onEachPath(
        (key, send) -> {
          Entity.Builder expected =
              Entity.builder(key)
                  .setUnindexed("kept", "x".repeat(2_000))
                  .setUnindexed("remarked", 1)
                  .set("marked", 1);
          given(expected.build());
          Patch patch = Patch.of(key).set("remarked", 2).setUnindexed("marked", 2);
          for (int i = 0; i < values.size(); i++) {
            String name = i < names.size() ? names.get(i) : "p" + i;
            patch = patch.set(name, values.get(i));
            expected.set(name, values.get(i));
          }
          assertThat(send.test(patch)).isTrue();
          assertThat(stored(key))
              .isEqualTo(expected.set("remarked", 2, false).setUnindexed("marked", 2).build());
        });
  }

  @Rule
  void aPatchNeverCreatesAnEntity() {
    onEachPath(
        (key, send) -> {
          assertThat(send.test(Patch.of(key).set("status", "paid"))).isFalse();
          given(entity(key, "views", 1));
          store().delete(key);
          assertThat(send.test(Patch.of(key).add("views", 1).onlyIf("status", null))).isFalse();
          assertThat(send.test(Patch.of(key).remove("views"))).isFalse();
          assertThat(store().get(key)).isEmpty();
        });
  }

  @Rule
  void aConditionNeedsAnEqualValueOfTheSameType() {
    onEachPath(
        (key, send) -> {
          given(entity(key, "n", 1, "text", "a", "none", null, "tags", List.of("a", "b")));
          Version before = version(key);
          Patch patch = Patch.of(key).set("status", "paid");
          assertThat(
                  List.of(
                      patch.onlyIf("n", 2),
                      patch.onlyIf("n", 1.0),
                      patch.onlyIf("n", "1"),
                      patch.onlyIf("n", null),
                      patch.onlyIf("absent", 0),
                      patch.onlyIf("tags", "a"),
                      patch.onlyIf("text", Blob.of(new byte[] {'a'})),
                      patch.onlyIf("n", 1).onlyIf("text", "b")))
              .noneMatch(send);
          assertThat(version(key)).isEqualTo(before);
          assertThat(
                  send.test(
                      patch
                          .onlyIf("n", 1)
                          .onlyIf("none", null)
                          .onlyIf("absent", null)
                          .onlyIf("tags", List.of("a", "b"))))
              .isTrue();
          assertThat(stored(key).getString("status")).isEqualTo("paid");
        });
  }

  @Rule
  void anAdditionStartsFromZeroAndKeepsTheTypeAndTheMark() {
    onEachPath(
        (key, send) -> {
          given(
              Entity.builder(key)
                  .set("views", 5)
                  .set("none", null)
                  .set("real", 0.5)
                  .setUnindexed("marked", 1)
                  .build());
          assertThat(
                  send.test(
                      Patch.of(key)
                          .add("views", -7)
                          .add("views", 1)
                          .add("new", 3)
                          .add("marked", 1)))
              .isTrue();
          assertThat(send.test(Patch.of(key).add("none", 2).add("real", 1))).isTrue();
          assertThat(stored(key))
              .isEqualTo(
                  Entity.builder(key)
                      .set("views", -1)
                      .set("new", 3)
                      .set("none", 2)
                      .set("real", 1.5)
                      .setUnindexed("marked", 2)
                      .build());
        });
  }

  @Rule
  void addingToANonNumberOrPast64BitsChangesNothing() {
    onEachPath(
        (key, send) -> {
          given(
              entity(
                  key,
                  "text",
                  "1",
                  "when",
                  Instant.EPOCH,
                  "views",
                  Long.MAX_VALUE,
                  "low",
                  Long.MIN_VALUE));
          Patch patch = Patch.of(key).set("status", "paid");
          for (Patch bad :
              List.of(
                  patch.add("text", 1),
                  patch.add("when", 1),
                  patch.add("views", 1),
                  patch.add("low", -1))) {
            assertRefused(key.kind(), InvalidInputException.class, () -> send.test(bad));
          }
        });
  }

  @Rule
  void theLimitsOfAnEntityHold() {
    Key key = key(PLAIN, 1);
    given(
        Entity.builder(key).setUnindexed("body", "x".repeat(Limits.ENTITY_BYTES - 2_000)).build());
    assertRefused(
        PLAIN,
        LimitExceededException.class,
        () -> store().patch(Patch.of(key).set("text", "x".repeat(1_501))));
    assertRefused(
        PLAIN,
        LimitExceededException.class,
        () -> store().patch(Patch.of(key).setUnindexed("more", "x".repeat(3_000))));
    assertThat(store().patch(Patch.of(key).add("views", 1))).isTrue();
    assertThat(stored(key).names()).containsExactly("body", "views");
  }

  @Rule
  void aPatchEndsTheVersionThatOthersHold() {
    Key key = store().put(entity(key(PLAIN, 1), "views", 1));
    Version read = version(key);
    other().patch(Patch.of(key).set("status", "paid"));
    assertRefused(PLAIN, ConflictException.class, () -> store().putIfUnchanged(entity(key), read));
  }

  @Rule
  void indexesAndUniqueValuesFollow() {
    Key key =
        store()
            .put(entity(key(INDEXED, 1), "status", "open", "owner", entity(null, "name", "ann")));
    store().patch(Patch.of(key).set("note", "in no index"));
    assertThat(ids(query(INDEXED).eq("status", "open"))).containsExactly(1L);
    store().patch(Patch.of(key).set("owner", entity(null, "name", "bob")));
    assertThat(ids(query(INDEXED).eq("owner.name", "bob"))).containsExactly(1L);
    store().async().patch(Patch.of(key).remove("status").add("views", 2)).join();
    assertThat(ids(query(INDEXED).orderBy("status"))).isEmpty();
    assertThat(ids(query(INDEXED).eq("views", 2))).containsExactly(1L);

    given(entity(key(UNIQUE, 1), "email", "a"), entity(key(UNIQUE, 2), "email", "b"));
    assertRefused(
        UNIQUE,
        DuplicateValueException.class,
        () -> store().patch(Patch.of(key(UNIQUE, 2)).set("email", "a")));
  }

  @Rule
  void concurrentPatchesEachApplyOnceAndFailAlone() {
    for (String kind : List.of(PLAIN, INDEXED)) {
      Key key = store().put(entity(key(kind, 1), "status", "open"));
      AtomicInteger winners = new AtomicInteger();
      inParallel(
          6,
          thread -> {
            Store store = thread % 2 == 0 ? store() : other();
            assertThat(store.patch(Patch.of(key).add("views", 1))).isTrue();
            assertThatThrownBy(() -> store.patch(Patch.of(key).add("views", 100).add("status", 1)))
                .isInstanceOf(InvalidInputException.class);
            winners.addAndGet(
                store.patch(Patch.of(key).set("status", "taken").onlyIf("status", "open")) ? 1 : 0);
          });
      assertThat(stored(key)).isEqualTo(entity(key, "status", "taken", "views", 6));
      assertThat(winners).hasValue(1);
    }
  }
}
