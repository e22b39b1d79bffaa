package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Transaction;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Outcome;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.assertj.core.api.AbstractThrowableAssert;

/** What is just within a limit is stored; what is past it is refused, and nothing is written. */
final class LimitsTopic extends Topic {
  private static final String KIND = "Limited";

  @Override
  Schema schema() {
    return Schema.of(
        Index.on(KIND).equalTo("xs").asc("ys"), Index.on(KIND).asc("a").asc("b").asc("c"));
  }

  @Rule
  void anIndexableStringTakes1500BytesOfUtf8() {
    for (String full :
        List.of("x".repeat(1_500), "\u20ac".repeat(500), "\uD83D\uDE00".repeat(375))) {
      assertFits(entity(key(KIND, 1), "text", full));
      assertTooLarge(entity(key(KIND, 1), "text", full + "x"))
          .hasMessageContainingAll(key(KIND, 1).toString(), "text", "1,500", "unindexed")
          .hasMessageNotContaining(full.substring(0, 10));
    }
  }

  @Rule
  void anIndexableBlobTakes1500BytesAndAnUnindexedOneMore() {
    assertFits(entity(key(KIND, 1), "blob", new byte[1_500]));
    assertTooLarge(entity(key(KIND, 1), "blob", new byte[1_501])).hasMessageContaining("blob");
    assertFits(Entity.builder(key(KIND, 1)).setUnindexed("blob", new byte[1_501]).build());
  }

  @Rule
  void theIndexableLimitHoldsInsideListsAndEmbeddedEntities() {
    String over = "x".repeat(1_501);
    assertTooLarge(entity(key(KIND, 1), "list", List.of("a", over))).hasMessageContaining("list");
    assertTooLarge(entity(key(KIND, 1), "outer", entity(null, "inner", over)))
        .hasMessageContaining("outer.inner");
  }

  @Rule
  void aDeclaredPropertyCannotEscapeTheLimitByItsMark() {
    assertTooLarge(Entity.builder(key(KIND, 1)).setUnindexed("a", "x".repeat(1_501)).build());
  }

  @Rule
  void anEntityTakesAMillionBytes() {
    Entity large = filled(1, Limits.ENTITY_BYTES - 100);
    assertFits(large);
    assertThat(store().list(query(KIND))).containsExactly(large);
    assertFits(entity(large.key(), "small", true));
    assertTooLarge(filled(1, Limits.ENTITY_BYTES))
        .hasMessageContainingAll(large.key().toString(), "data", "1,000,000");
  }

  @Rule
  void anUnindexedStringMayFillTheEntity() {
    String text = "\0\"\u20ac".repeat((Limits.ENTITY_BYTES - 100) / 5);
    assertFits(Entity.builder(key(KIND, 1)).setUnindexed("text", text).build());
    store().delete(key(KIND, 1));
    assertThat(store().get(key(KIND, 1))).isEmpty();
  }

  @Rule
  void valuesNest20LevelsListsIncluded() {
    Object embedded = 1;
    Object alternating = 1;
    for (int level = 0; level < Limits.NESTING; level++) {
      embedded = entity(null, "v", embedded);
      alternating = level % 2 == 0 ? List.of(alternating) : entity(null, "v", alternating);
    }
    for (Object deepest : List.of(embedded, alternating)) {
      assertFits(entity(key(KIND, 1), "v", deepest));
      assertTooLarge(entity(key(KIND, 1), "v", List.of(deepest))).hasMessageContaining("20");
    }
  }

  @Rule
  void aKeyTakes2KibAndItsName1500Bytes() {
    Key parent = key(KIND, "p".repeat(Limits.NAME_BYTES));
    String rest = "c".repeat(Limits.KEY_BYTES - parent.byteSize() - KIND.length());
    Entity longest =
        entity(parent.child(KIND, rest), "xs", 1, "ys", 1, "self", parent.child(KIND, rest));
    assertFits(longest);
    assertThat(store().list(query(KIND).ancestor(parent))).containsExactly(longest);
    assertThat(store().list(query(KIND).eq("xs", 1).orderBy("ys"))).containsExactly(longest);
    assertTooLarge(entity(parent.child(KIND, rest + "c"))).hasMessageContaining("2,048");
    assertThatThrownBy(() -> key(KIND, "\u20ac".repeat(500) + "x"))
        .isInstanceOf(LimitExceededException.class);
  }

  @Rule
  void aKeyTakes100Elements() {
    Key key = key("K", 1);
    while (key.path().size() < Limits.KEY_DEPTH) {
      key = key.child("K", 1);
    }
    Key deepest = key;
    assertFits(entity(deepest));
    assertThatThrownBy(() -> deepest.child("K", 1)).isInstanceOf(LimitExceededException.class);
  }

  @Rule
  void anIndexEntryTakes4KibAndStillSortsByItsLastByte() {
    String part = "x".repeat(1_360);
    List<Entity> entities =
        numbered(4, n -> entity(key(KIND, 5 - n), "a", part, "b", part, "c", part + n));
    store().putAll(entities);
    assertThat(Pages.items(store(), query(KIND).orderBy("a").orderBy("b").orderBy("c"), 1))
        .isEqualTo(entities);
    assertThat(ids(query(KIND).eq("a", part).eq("b", part).gt("c", part + 2)))
        .containsExactly(2L, 1L);
    String over = "x".repeat(1_400);
    assertTooLarge(entity(key(KIND, 1), "a", over, "b", over, "c", over))
        .hasMessageContaining("4,096");
  }

  @Rule
  void anEntityTakes1000IndexEntriesAndAnExplodingIndexIsRefused() {
    Entity full = crossed(1, 40, 25);
    assertFits(full);
    assertThat(ids(query(KIND).eq("xs", 39).ge("ys", 24))).containsExactly(1L);
    assertTooLarge(crossed(1, 77, 13))
        .hasMessageContainingAll(full.key().toString(), "1,000", "xs");
    store().delete(full.key());
    assertThat(ids(query(KIND).eq("xs", 39).ge("ys", 24))).isEmpty();
  }

  @Rule
  void aTransactionTakes90KeysReadOrWritten() {
    List<Entity> entities = numbered(Limits.TRANSACTION_KEYS, n -> entity(key(KIND, n)));
    Consumer<Transaction> full =
        tx -> {
          tx.getAll(keys(entities.subList(0, 60)));
          tx.putAll(entities.subList(40, 90));
        };
    assertTooLarge(full.andThen(tx -> tx.get(key(KIND, 91)))).hasMessageContaining("90");
    assertTooLarge(full.andThen(tx -> tx.delete(key(KIND, 91)))).hasMessageContaining("90");
    store().transact(full);
    assertThat(store().list(query(KIND))).isEqualTo(entities.subList(40, 90));
    store().deleteAll(keys(entities.subList(40, 90)));
  }

  @Rule
  void aTransactionTakes3Megabytes() {
    List<Entity> entities = numbered(4, n -> filled(n, 990_000));
    assertTooLarge(tx -> tx.putAll(entities));
    store().transact(tx -> tx.putAll(entities.subList(0, 3)));
    assertThat(store().getAll(keys(entities)).values())
        .containsExactlyElementsOf(entities.subList(0, 3));
    store().deleteAll(keys(entities));
  }

  @Rule(heavy = true)
  void aTransactionAddsAndRemoves10000IndexEntries() {
    List<Entity> entities = numbered(10, n -> crossed(n, 40, 25));
    List<Query> corners =
        List.of(query(KIND).eq("xs", 0).le("ys", 0), query(KIND).eq("xs", 39).ge("ys", 24));
    store().transact(tx -> tx.putAll(entities));
    corners.forEach(corner -> assertThat(store().list(corner)).isEqualTo(entities));
    store().transact(tx -> tx.deleteAll(keys(entities)));
    corners.forEach(corner -> assertThat(store().count(corner)).isZero());
  }

  @Rule
  void aTransactionThatChangesOver10000IndexEntriesIsRefused() {
    assertTooLarge(tx -> tx.putAll(numbered(11, n -> crossed(n, 40, 25))))
        .hasMessageContaining("10,000");
  }

  @Rule
  void anEntityWithTooManyIndexableValuesIsRefused() {
    List<Long> values = LongStream.rangeClosed(0, Limits.INDEXABLE_VALUES).boxed().toList();
    assertTooLarge(entity(key(KIND, 1), "values", values)).hasMessageContaining("setUnindexed");
    assertFits(Entity.builder(key(KIND, 1)).setUnindexed("values", values).build());
    store().delete(key(KIND, 1));
  }

  @Rule
  void largerDataThatAnotherClientStoredCanBeReadAndDeleted() {
    Entity foreign = crossed(1, 40, 26);
    assertThat(
            answered(
                () -> backend().commit(List.of(Catalog.EMPTY.put(foreign)), Catalog.EMPTY, call())))
        .isEqualTo(Outcome.Status.APPLIED);
    assertThat(store().list(query(KIND))).containsExactly(foreign);
    assertTooLarge(stored(foreign.key()));
    store().delete(foreign.key());
    assertThat(store().get(foreign.key())).isEmpty();
  }

  /** An entity of bytes that do not compress. */
  private Entity filled(long id, int bytes) {
    byte[] data = new byte[bytes];
    new SplittableRandom(id).nextBytes(data);
    return Entity.builder(key(KIND, id)).setUnindexed("data", data).build();
  }

  private Entity crossed(long id, int xs, int ys) {
    return entity(
        key(KIND, id),
        "xs",
        LongStream.range(0, xs).boxed().toList(),
        "ys",
        LongStream.range(0, ys).boxed().toList());
  }

  private void assertFits(Entity entity) {
    store().put(entity);
    assertThat(stored(entity.key())).isEqualTo(entity);
  }

  private AbstractThrowableAssert<?, ? extends Throwable> assertTooLarge(Entity entity) {
    return assertRefused(KIND, LimitExceededException.class, () -> store().put(entity));
  }

  private AbstractThrowableAssert<?, ? extends Throwable> assertTooLarge(
      Consumer<Transaction> body) {
    return assertRefused(KIND, LimitExceededException.class, () -> store().transact(body));
  }
}
