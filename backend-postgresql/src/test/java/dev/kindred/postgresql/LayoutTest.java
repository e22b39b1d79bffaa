package dev.kindred.postgresql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.spi.Backend;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What the tables and views hold. */
class LayoutTest extends OnServer {
  @Test
  void formatOneStaysAsItWasFirstWritten() {
    open(storage.url()).put(order(7, 5).toBuilder().setUnindexed("note", "a").build());
    assertThat(
            storage.sql(
                "SELECT encode(id, 'hex'), namespace, body, exact, encode(head, 'hex'), tail, sole"
                    + " FROM entities JOIN entries ON entity = id WHERE kind = 'Order'"))
        .containsExactly(
            "4f726465720000507365667300018000000000000007",
            "",
            "{\"note\": \"a\", \"total\": 5, \"status\": \"open\", \"__key__\": \"Order:7\", \"__format__\": 1, \"__unindexed__\": [\"note\"]}",
            null,
            "937dd4d7447f31320700607071666f00df7ffffffffffffffa507365667300018000000000000007",
            "\\x",
            "t");
  }

  @Test
  void aLaterFormatIsRefused() {
    Store store = open(storage.url());
    storage.sql("UPDATE format SET number = 2");
    assertThatThrownBy(store::applySchema).hasMessageContaining("Upgrade Kindred");
  }

  @Test
  void nulIsKeptExactlyAndShownToSqlAsAReplacement() {
    Entity entity = Entity.builder(key(1)).set("nul", "a\\\0").set("text", "\\u0000").build();
    Store store = open(storage.url());
    store.put(entity);
    assertThat(store.get(key(1))).contains(entity);
    assertThat(storage.sql("SELECT body->>'nul', body->>'text' FROM entities WHERE kind = 'Order'"))
        .containsExactly("a\\\uFFFD", "\\u0000");
  }

  @Test
  void entriesThatDifferOnlyPastWhatABTreeHoldsAreInOrder() {
    Index index = Index.on("Order").asc("a").asc("b").asc("n").reversible();
    Store store = open(storage.open(), Schema.of(index));
    Random random = new Random(1);
    String text = random.ints(1_490, '0', 'z').mapToObj(Character::toString).collect(joining());
    List<Entity> sorted =
        LongStream.range(0, 40)
            .mapToObj(
                n ->
                    Entity.builder(key(1 + random.nextInt(1 << 30)))
                        .set("a", text)
                        .set("b", new StringBuilder(text).reverse().toString())
                        .set("n", n)
                        .build())
            .toList();
    store.putAll(sorted);
    store.delete(sorted.get(0).key());
    Query query = Query.of("Order").orderBy("a").orderBy("b").orderBy("n");

    Page<Entity> first = store.page(query, 5);
    assertThat(first.items()).isEqualTo(sorted.subList(1, 6));
    assertThat(store.page(query, 5, first.next().orElseThrow()).items())
        .isEqualTo(sorted.subList(6, 11));
    assertThat(store.list(query.reversed().limit(2)))
        .containsExactly(sorted.get(39), sorted.get(38));
    assertThat(store.count(query)).isEqualTo(39);
  }

  @Test
  void aDroppedIndexLeavesNothingAndItsEntriesCanBeWrittenAgain() {
    Backend backend = storage.open();
    Store store = open(backend, SCHEMA);
    store.putAll(LongStream.rangeClosed(1, 1_200).mapToObj(id -> order(id, id)).toList());
    backend.dropIndex(SCHEMA.indexes().iterator().next(), call());
    assertThat(storage.sql("SELECT count(*) FROM entries")).containsExactly("0");
    store.put(order(1, 1));
    assertThat(store.list(OPEN)).containsExactly(order(1, 1));
  }

  @Test
  void aViewHasTypedColumnsThatAreNullForOtherTypes() {
    Entity sample =
        Entity.builder(Key.of("Shop", "x").child("Order", "a\"b").inNamespace("n"))
            .set("address", Entity.embedded().set("city", "Oslo").build())
            .set("data", new byte[] {1, 2})
            .set("paid", true)
            .set("placedAt", Instant.parse("2024-01-02T03:04:05.000006Z"))
            .set("tags", Arrays.asList("a", null, 1))
            .set("total", Long.MAX_VALUE)
            .set("weight", Double.NaN)
            .build();
    Entity.Builder other = Entity.builder(key(-7));
    sample.names().forEach(name -> other.set(name, "text"));
    open(storage.open(), Schema.of())
        .putAll(List.of(sample, other.build(), sample.withKey(Key.of("Orders", 1))));

    storage.sql(
        PostgresqlView.like(sample).column("address.city", ValueType.STRING).ddl(storage.schema));
    String select =
        "SELECT EntityId, EntityName, EntityNamespace, address_city, data, paid,"
            + " placedAt AT TIME ZONE 'UTC', tags, total, weight FROM OrderView ORDER BY 3 DESC";
    assertThat(String.join(" ", storage.sql(select)))
        .isEqualTo(
            "null a\"b n Oslo \\x0102 t 2024-01-02 03:04:05.000006 {a,NULL,NULL} 9223372036854775807 NaN"
                + " -7 null  null null null null null null null");
  }

  @Test
  void aViewLeavesOutKindredsOwnRecordsOfTheSameKind() {
    open(storage.url()).put(Entity.builder(Key.of("Catalog", "spring")).build());
    storage.sql(PostgresqlView.of("Catalog").ddl(storage.schema));
    assertThat(storage.sql("SELECT EntityName FROM CatalogView")).containsExactly("spring");
  }

  @Test
  void namesInAViewStayText() {
    String name = "a'\"; --\\ ?\0\uD83D\uDE00" + "x".repeat(70);
    Entity sample =
        Entity.builder(Key.of(name, 1)).set(name, 1).set("select", 2).set("SELECT", 3).build();
    open(storage.url()).put(sample);
    PostgresqlView view = PostgresqlView.like(sample);
    storage.sql(view.ddl(storage.schema));
    assertThat(storage.sql("SELECT * FROM " + view.name())).hasSize(7).endsWith("3", "1", "2");
  }

  @Test
  void theViewOfTheManualAnswersItsQuery() {
    open(storage.url()).putAll(List.of(order(1, 5), order(2, 7)));
    String schema = storage.schema;
    // doc:start postgresql-view
    String ddl =
        PostgresqlView.of("Order")
            .column("status", ValueType.STRING)
            .column("total", ValueType.LONG)
            .ddl(schema);
    String report = "SELECT status, sum(total) FROM OrderView GROUP BY status";
    // doc:end
    storage.sql(ddl);
    assertThat(storage.sql(report)).containsExactly("open", "12");
  }
}
