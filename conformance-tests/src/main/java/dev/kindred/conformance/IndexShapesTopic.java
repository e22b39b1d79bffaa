package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import java.util.List;

/** Declarations that are legal but unusual, which a translation to native indexes can get wrong. */
final class IndexShapesTopic extends Topic {
  private static final String KIND = "Shaped";

  @Override
  Schema schema() {
    return Schema.of(
        Index.on(KIND).equalTo("tags").asc("tags"),
        Index.on(KIND).equalTo("pair", "pair").asc("rank"),
        Index.on(KIND).ancestor().equalTo("color"),
        Index.on(KIND).asc("day").desc(Query.KEY).reversible(),
        Index.on(KIND).equalTo("left", "right"),
        Index.on("Carried")
            .equalTo("labels")
            .asc("rank")
            .carrying("title", "owner.name", "cents")
            .reversible());
  }

  @Rule
  void anEqualityAndARangeOnOneListMayMatchDifferentElements() {
    given(
        entity(key(KIND, 1), "tags", List.of(1, 9)),
        entity(key(KIND, 2), "tags", List.of(1, 7, 8)),
        entity(key(KIND, 3), "tags", List.of(1)),
        entity(key(KIND, 4), "tags", List.of(6)));
    assertThat(ids(Pages.items(store(), query(KIND).eq("tags", 1).gt("tags", 5), 1)))
        .containsExactly(2L, 1L);
  }

  @Rule
  void anEqualityPartMayNameOneListTwice() {
    given(
        entity(key(KIND, 1), "pair", List.of("a", "b"), "rank", 2),
        entity(key(KIND, 2), "pair", List.of("b", "c", "a"), "rank", 1),
        entity(key(KIND, 3), "pair", List.of("a"), "rank", 3));
    Query withA = query(KIND).eq("pair", "a").orderBy("rank");
    assertThat(ids(Pages.items(store(), withA.eq("pair", "b"), 1))).containsExactly(2L, 1L);
    assertThat(ids(withA)).containsExactly(2L, 1L, 3L);
  }

  @Rule
  void anAncestorIndexWithoutASortPartServesKeyRanges() {
    Key root = key("Root", 1);
    store().putAll(numbered(5, n -> entity(root.child(KIND, n), "color", n % 2)));
    given(entity(key("Root", 2).child(KIND, 7), "color", 1));
    Query odd = query(KIND).ancestor(root).eq("color", 1);
    assertThat(ids(Pages.items(store(), odd, 2))).containsExactly(1L, 3L, 5L);
    assertThat(ids(odd.gt(Query.KEY, root.child(KIND, 1)))).containsExactly(3L, 5L);
  }

  @Rule
  void tiesMayBeDeclaredInDescendingKeyOrder() {
    store().putAll(numbered(5, n -> entity(key(KIND, n), "day", n / 4)));
    Query query = query(KIND).orderBy("day").orderByDesc(Query.KEY);
    List<Page<Entity>> pages = Pages.forward(store(), query, 2);
    assertThat(pages)
        .extracting(page -> ids(page.items()))
        .containsExactly(List.of(3L, 2L), List.of(1L, 5L), List.of(4L));
    assertThat(Pages.backward(store(), query, 2, pages.get(2)))
        .extracting(page -> ids(page.items()))
        .containsExactly(List.of(4L), List.of(1L, 5L), List.of(3L, 2L));
  }

  @Rule
  void equalityValuesStayApartHoweverLongOrAlike() {
    String stem = "x".repeat(Limits.INDEXABLE_BYTES - 1);
    List<List<String>> pairs =
        List.of(
            List.of("ab", "c"),
            List.of("a", "bc"),
            List.of("a\0", "bc"),
            List.of("", ""),
            List.of(stem, stem + "1"),
            List.of(stem, stem + "2"));
    List<Entity> entities =
        numbered(
            pairs.size(),
            n ->
                entity(
                    key(KIND, n),
                    "left",
                    pairs.get((int) n - 1).get(0),
                    "right",
                    pairs.get((int) n - 1).get(1)));
    store().putAll(entities);
    for (Entity entity : entities) {
      Query query = query(KIND).eq("left", entity.get("left")).eq("right", entity.get("right"));
      assertThat(store().list(query)).containsExactly(entity);
      assertThat(store().count(query)).isEqualTo(1);
    }
  }

  @Rule
  void aCarryingIndexGivesWhatTheEntitiesHoldAfterEveryKindOfWrite() {
    Entity owner = Entity.embedded().set("name", "ann").set("age", 30).build();
    List<Entity> all =
        numbered(
            4,
            n ->
                entity(
                    key("Carried", n),
                    "labels",
                    List.of("a", "b"),
                    "rank",
                    n,
                    "title",
                    "t" + n,
                    "cents",
                    n,
                    "owner",
                    owner,
                    "body",
                    "b"));
    store().putAll(all);
    Entity first = all.get(0);
    List<Runnable> writes =
        List.of(
            () -> {},
            () ->
                store().put(first.toBuilder().setUnindexed("title", "new").remove("owner").build()),
            () -> store().patch(Patch.of(first.key()).add("cents", 5).remove("title")),
            () -> store().put(first.toBuilder().set("rank", List.of(0, 9)).set("cents", 7).build()),
            () -> store().put(first.toBuilder().set("rank", 9).set("labels", "a").build()),
            () ->
                store()
                    .transact(
                        tx ->
                            all.forEach(
                                each -> tx.put(each.toBuilder().set("title", null).build()))),
            () -> store().put(first.toBuilder().set("labels", "b").build()),
            () -> store().deleteAll(keys(all.subList(1, 3))));
    Query query = query("Carried").eq("labels", "a").orderBy("rank");
    for (Runnable write : writes) {
      write.run();
      List<Entity> whole = store().list(query);
      List<Entity> parts = Pages.items(store(), query.project("title", "owner.name", "rank"), 3);
      assertThat(keys(parts))
          .isEqualTo(keys(whole))
          .isEqualTo(keys(store().list(query.keysOnly())));
      for (int i = 0; i < whole.size(); i++) {
        Entity entity = whole.get(i);
        assertThat(parts.get(i).has("title")).isEqualTo(entity.has("title"));
        assertThat(parts.get(i).get("title")).isEqualTo(entity.get("title"));
        assertThat(parts.get(i).get("rank")).isEqualTo(entity.get("rank"));
        assertThat(parts.get(i).get("owner.name")).isEqualTo(entity.has("owner") ? "ann" : null);
      }
      assertThat(store().list(query.project("body"))).allMatch(part -> part.has("body"));
      assertThat(store().count(query)).isEqualTo(whole.size());
      assertThat(store().sum(query, "cents"))
          .isEqualTo(whole.stream().mapToLong(entity -> entity.getLong("cents")).sum());
    }
  }
}
