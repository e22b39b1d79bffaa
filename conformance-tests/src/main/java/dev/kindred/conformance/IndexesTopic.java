package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexRecorder;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.MissingIndexException;
import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.Version;
import dev.kindred.spi.SystemKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What a declaration serves, and that its entries follow every write. */
final class IndexesTopic extends Topic {
  private static final String KIND = "Indexed";
  private static final String LAGGING = "Lagging";
  private static final Index BY_STATUS = Index.on(KIND).equalTo("status").desc("rank");

  @Override
  Schema schema() {
    return Schema.of(
        BY_STATUS,
        Index.on(KIND).equalTo("tags"),
        Index.on(KIND).asc("x").asc("y").desc("z"),
        Index.on(KIND).ancestor().asc("step"),
        Index.on(KIND).asc("address.city"),
        Index.on(KIND).asc("price").typed("price", ValueType.DOUBLE),
        Index.on(KIND).asc("stock").typed("stock", ValueType.LONG),
        Index.on(KIND).asc("serial").shards(4),
        Index.on(LAGGING).equalTo("status").desc("rank").eventual());
  }

  @Rule
  void aDeclaredTypeBindsAProcessWithAnOlderSchema() {
    Store older = open(Storage.of(backend()).open(), Schema.of(), SharedStorage.OPTIONS);
    assertRefused(
            KIND, InvalidInputException.class, () -> older.put(entity(key(KIND, 1), "price", 10)))
        .hasMessageContaining("price");
  }

  @Rule
  void aQueryThatNoIndexServesFailsWithTheDeclarationToAdd() {
    Query undeclared = query(KIND).eq("a", 1).orderBy("b");
    for (int stored = 0; stored < 2; stored++) {
      Stream.<Runnable>of(
              () -> store().list(undeclared),
              () -> store().count(undeclared),
              () -> store().page(undeclared, 1),
              () -> store().explain(undeclared))
          .forEach(
              run ->
                  assertThatThrownBy(run::run)
                      .isInstanceOf(MissingIndexException.class)
                      .hasMessageContaining("Index.on(\"Indexed\").equalTo(\"a\").asc(\"b\")"));
      given(entity(key(KIND, 1), "a", 1, "b", 1));
    }
  }

  @Rule
  void anIndexServesOnlyItsOwnShape() {
    Query all = query(KIND);
    for (Query query :
        List.of(
            all.eq("undeclared", 1),
            all.orderByDesc("rank"),
            all.eq("status", "open").orderBy("rank"),
            all.gt("status", "a"),
            all.eq("y", 1).orderByDesc("z"),
            all.orderBy("step"),
            all.ancestor(key(KIND, 1)).eq("status", "open").orderByDesc("rank"),
            all.orderByDesc(Query.KEY))) {
      assertThatThrownBy(() -> store().list(query), "%s", query)
          .isInstanceOf(MissingIndexException.class);
    }
  }

  @Rule
  void theRecordingModeAnswersTheQueryAndNamesTheIndex() {
    given(
        entity(key(KIND, 1), "a", 1, "b", 9),
        entity(key(KIND, 2), "a", 1, "b", 8),
        entity(key(KIND, 3), "a", 2, "b", 7),
        entity(key(KIND, 4), "a", 1));
    List<Index> recorded = new ArrayList<>();
    Store recording =
        withOptions(options -> options.recordIndexes(new IndexRecorder(recorded::add)));
    assertThat(ids(Pages.items(recording, query(KIND).eq("a", 1).orderBy("b"), 1)))
        .containsExactly(2L, 1L);
    assertThat(recorded).containsExactly(Index.on(KIND).equalTo("a").asc("b"));
  }

  @Rule
  void explainNamesTheIndexAndLeavesOperandsOut() {
    QueryPlan plan = store().explain(withStatus("secret"));
    assertThat(plan.indexes()).containsExactly(BY_STATUS);
    assertThat(plan.description()).contains("status").doesNotContain("secret");
    assertThat(store().explain(query(KIND)).indexes()).isEmpty();
  }

  @Rule
  void keyOrderAndKeyRangesNeedNoIndex() {
    Key root = key("Bare", 2);
    given(
        entity(key("Bare", 1)),
        entity(root),
        entity(root.child("Bare", 3)),
        entity(root.child("Bare", 4)),
        entity(key("Bare", 5)),
        entity(root.child("Else", 6)));
    Query all = query("Bare");
    assertThat(ids(all.orderBy(Query.KEY))).containsExactly(1L, 2L, 3L, 4L, 5L);
    assertThat(ids(all.gt(Query.KEY, root))).containsExactly(3L, 4L, 5L);
    assertThat(ids(all.le(Query.KEY, root))).containsExactly(1L, 2L);
    assertThat(ids(all.eq(Query.KEY, root))).containsExactly(2L);
    assertThat(ids(all.ancestor(root))).containsExactly(2L, 3L, 4L);
    assertThat(ids(all.ancestor(root).ge(Query.KEY, root.child("Bare", 4)))).containsExactly(4L);
    assertThat(ids(all.ancestor(root).lt(Query.KEY, root.child("Bare", 4))))
        .containsExactly(2L, 3L);
  }

  @Rule
  void aQueryMayFixLeadingSortProperties() {
    given(xyz(1, 1, 2, 1), xyz(2, 1, 1, 1), xyz(3, 1, 1, 2), xyz(4, 0, 9, 9), xyz(5, 1, 1, 2));
    Query all = query(KIND);
    assertThat(ids(all.orderBy("x").orderBy("y").orderByDesc("z")))
        .containsExactly(4L, 3L, 5L, 2L, 1L);
    assertThat(ids(all.eq("x", 1).orderBy("y").orderByDesc("z"))).containsExactly(3L, 5L, 2L, 1L);
    assertThat(ids(all.eq("y", 1).eq("x", 1).orderByDesc("z"))).containsExactly(3L, 5L, 2L);
    assertThat(ids(all.eq("x", 1).eq("y", 1).eq("z", 2))).containsExactly(3L, 5L);
  }

  @Rule
  void anEntityThatLacksAPropertyIsNotInTheIndex() {
    given(
        ranked(1, "open", 1),
        entity(key(KIND, 2), "status", "open"),
        entity(key(KIND, 3), "rank", 1),
        entity(key(KIND, 4), "status", "open", "rank", null));
    assertThat(ids(withStatus("open"))).containsExactly(1L, 4L);
  }

  @Rule
  void entriesFollowEveryWayOfWriting() {
    Key key = key(KIND, 1);
    List<Consumer<Entity>> ways =
        List.of(
            store()::put,
            entity -> other().putAll(List.of(entity, entity(key(KIND, 2)))),
            entity -> store().putIfUnchanged(entity, version(key)),
            entity -> other().transact(tx -> tx.put(entity)));
    for (Consumer<Entity> write : ways) {
      write.accept(ranked(1, "open", 1));
      assertOnly(withStatus("open"), ranked(1, "open", 1));
      assertOnly(withStatus("done"));
      write.accept(ranked(1, "done", 2));
      assertOnly(withStatus("open"));
    }
    given(ranked(1, "done", 3));
    assertOnly(withStatus("done").lt("rank", 3));
    given(entity(key));
    assertOnly(withStatus("done"));
  }

  @Rule
  void aDeleteRemovesTheEntries() {
    store().putAll(numbered(4, n -> ranked(n, "open", n)));
    store().delete(key(KIND, 1));
    store().transact(tx -> tx.delete(key(KIND, 2)));
    store().deleteIfUnchanged(key(KIND, 3), version(key(KIND, 3)));
    assertOnly(withStatus("open"), ranked(4, "open", 4));
    given(ranked(1, "done", 1));
    assertOnly(withStatus("open"), ranked(4, "open", 4));
  }

  @Rule
  void aQueryReturnsTheCurrentEntityWhenOnlyOtherPropertiesChanged() {
    given(ranked(1, "open", 1));
    Entity changed = ranked(1, "open", 1).toBuilder().set("note", "new").build();
    other().put(changed);
    assertOnly(withStatus("open"), changed);
  }

  @Rule
  void aListHasAnEntryForEachElement() {
    Entity tagged = entity(key(KIND, 1), "tags", List.of("b", "c", "c"));
    given(entity(tagged.key(), "tags", List.of("a", "b")));
    given(tagged);
    assertOnly(query(KIND).eq("tags", "a"));
    assertOnly(query(KIND).eq("tags", "b"), tagged);
    assertOnly(query(KIND).eq("tags", "c"), tagged);
  }

  @Rule
  void entriesStayInTheirNamespace() {
    Entity here = ranked(1, "open", 1);
    Entity there = ranked(2, "open", 2).withKey(key(KIND, 2).inNamespace(namespace() + "-x"));
    given(here, there);
    assertOnly(withStatus("open"), here);
    assertOnly(withStatus("open").inNamespace(namespace() + "-x"), there);
  }

  @Rule
  void anAncestorIndexServesEveryLevelOfThePath() {
    Key root = key(KIND, 1);
    Key middle = root.child("Middle", 9);
    given(
        entity(root, "step", 3),
        entity(middle.child(KIND, 2), "step", 2),
        entity(root.child(KIND, 3), "step", 1),
        entity(key(KIND, 10), "step", 0));
    assertThat(ids(query(KIND).ancestor(root).orderBy("step"))).containsExactly(3L, 2L, 1L);
    assertThat(ids(query(KIND).ancestor(middle).orderBy("step"))).containsExactly(2L);
    assertThat(ids(query(KIND).ancestor(root).gt("step", 1))).containsExactly(2L, 1L);
  }

  @Rule
  void aDottedPathReachesIntoAnEmbeddedEntity() {
    given(
        entity(key(KIND, 1), "address", city("Rome")),
        entity(key(KIND, 2), "address", city("Oslo")),
        entity(key(KIND, 3), "address", "Oslo", "city", "Oslo"));
    assertThat(ids(query(KIND).orderBy("address.city"))).containsExactly(2L, 1L);
    assertThat(ids(query(KIND).eq("address.city", "Oslo"))).containsExactly(2L);
  }

  @Rule
  void aDottedPathReachesIntoAListOfEmbeddedEntities() {
    given(entity(key(KIND, 1), "address", List.of(city("Rome"), city("Oslo"))));
    assertThat(ids(query(KIND).eq("address.city", "Oslo").eq("address.city", "Rome")))
        .containsExactly(1L);
  }

  @Rule
  void aDeclaredPropertyIsWrittenIndexedWhateverItsMark() {
    Entity address = city("Oslo").toBuilder().set("notes", "n".repeat(2_000)).build();
    given(
        Entity.builder(key(KIND, 1))
            .setUnindexed("tags", List.of("a"))
            .setUnindexed("address", address)
            .build());
    assertThat(ids(query(KIND).eq("tags", "a"))).containsExactly(1L);
    assertThat(ids(query(KIND).eq("address.city", "Oslo"))).containsExactly(1L);
  }

  @Rule
  void anOperandIsConvertedToTheDeclaredTypeWithoutLossOrRefused() {
    given(entity(key(KIND, 1), "price", 2.0, "stock", 3));
    assertThat(ids(query(KIND).eq("price", 2))).containsExactly(1L);
    assertThat(ids(query(KIND).le("stock", 3.0))).containsExactly(1L);
    for (Query lossy :
        List.of(
            query(KIND).eq("stock", 2.5),
            query(KIND).gt("price", (1L << 53) + 1),
            query(KIND).eq("stock", "3"))) {
      assertThatThrownBy(() -> store().list(lossy), "%s", lossy)
          .isInstanceOf(InvalidInputException.class);
    }
  }

  @Rule
  void aValueOfAnotherTypeThanDeclaredIsRefused() {
    given(entity(key(KIND, 1), "stock", null));
    assertRefused(
            KIND,
            InvalidInputException.class,
            () -> store().put(entity(key(KIND, 1), "stock", "secret")))
        .hasMessageContaining("stock")
        .hasMessageNotContaining("secret");
  }

  @Rule
  void shardsDoNotShowInTheResults() {
    List<Entity> entities = numbered(12, n -> entity(key(KIND, 100 - n), "serial", n));
    store().putAll(entities);
    assertThat(Pages.items(store(), query(KIND).orderBy("serial"), 5)).isEqualTo(entities);
    assertThat(store().list(query(KIND).gt("serial", 8).limit(3)))
        .isEqualTo(entities.subList(8, 11));
  }

  @Rule
  void anEventualIndexCatchesUp() {
    Query open = query(LAGGING).eq("status", "open").orderByDesc("rank");
    store().putAll(numbered(5, n -> ranked(n, "open", n / 2).withKey(key(LAGGING, n))));
    // An index that has yet to show 1 and 4 would else pass for one that has dropped them.
    awaitIds(open, 4L, 5L, 2L, 3L, 1L);

    given(ranked(1, "done", 0).withKey(key(LAGGING, 1)));
    store().delete(key(LAGGING, 4));

    awaitIds(open, 5L, 2L, 3L);
    assertThat(ids(Pages.items(store(), open, 2))).containsExactly(5L, 2L, 3L);
    assertThat(ids(open.lt("rank", 2))).containsExactly(2L, 3L);
  }

  @Rule
  void anEventualIndexRefusesAList() {
    Entity listed = entity(key(LAGGING, 1), "status", List.of("a", "b"), "rank", 1);
    assertRefused(LAGGING, InvalidInputException.class, () -> store().put(listed))
        .hasMessageContaining("status");
  }

  @Rule
  void aProcessWithAnOlderSchemaMaintainsTheIndexToo() {
    Store older = open(Storage.of(backend()).open(), Schema.of(), SharedStorage.OPTIONS);
    older.put(ranked(1, "open", 1));
    assertOnly(withStatus("open"), ranked(1, "open", 1));
  }

  @Rule
  void applyingTheSchemaAgainChangesNothing() {
    given(ranked(1, "open", 1));
    Version catalog = store().system().getVersioned(SystemKeys.CATALOG).orElseThrow().version();
    other().applySchema();
    assertThat(store().system().getVersioned(SystemKeys.CATALOG).orElseThrow().version())
        .isEqualTo(catalog);
    assertOnly(withStatus("open"), ranked(1, "open", 1));
  }

  private Query withStatus(String status) {
    return query(KIND).eq("status", status).orderByDesc("rank");
  }

  private Entity ranked(long id, String status, long rank) {
    return entity(key(KIND, id), "status", status, "rank", rank);
  }

  private Entity xyz(long id, long x, long y, long z) {
    return entity(key(KIND, id), "x", x, "y", y, "z", z);
  }

  private static Entity city(String name) {
    return entity(null, "city", name);
  }

  /** Asks in three ways, since counts and keys may come from the entries alone. */
  private void assertOnly(Query query, Entity... expected) {
    assertThat(store().list(query)).containsExactly(expected);
    assertThat(keys(store().list(query.keysOnly()))).isEqualTo(keys(List.of(expected)));
    assertThat(store().count(query)).as("the count").isEqualTo(expected.length);
  }
}
