package dev.kindred.spanner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.Timestamp;
import com.google.cloud.spanner.Struct;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.ValueType;
import dev.kindred.spi.support.EntityLayout;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ViewsTest extends OnEmulator {
  @BeforeEach
  void openStore() {
    open(Schema.of());
  }

  @Test
  void plainSqlReadsEntitiesThroughAView() {
    Entity oslo = Entity.embedded().set("city", "Oslo").build();
    store.putAll(
        List.of(
            Entity.builder(Key.of("Order", 1)).set("status", "open").set("total", 1250).build(),
            Entity.builder(Key.of("Order", 2)).set("status", "open").set("total", 50).build(),
            Entity.builder(Key.of("Order", 3)).set("total", "7").set("address", oslo).build(),
            Entity.builder(Key.of("Other", 1)).set("status", "open").set("total", 1).build()));
    // doc:start spanner-view
    SpannerView orders =
        SpannerView.of("Order")
            .column("status", ValueType.STRING)
            .column("total", ValueType.LONG)
            .column("address.city", ValueType.STRING)
            .listColumn("tags", ValueType.STRING);
    backend.createViews(orders); // or print orders.ddl()
    String report = "SELECT SUM(total) FROM OrderView WHERE status = 'open'";
    // doc:end
    assertThat(sql(report).get(0).getLong(0)).isEqualTo(1300);
    Struct third = sql("SELECT * FROM OrderView WHERE EntityId = 3").get(0);
    assertThat(third.isNull("total")).as("a value of another type").isTrue();
    assertThat(third.isNull("tags")).as("an absent list").isTrue();
    assertThat(third.getString("address_city")).isEqualTo("Oslo");
  }

  @Test
  void everyTypeComesOutExactly() {
    Key key = Key.of("Parent", "p:1").child("All", "a \"b\"/c:\\\n:5").inNamespace("ns");
    Entity entity =
        Entity.builder(key)
            .set("flag", true)
            .set("count", Long.MIN_VALUE)
            .set("ratios", Arrays.asList(null, Double.NaN, -0.0, 1e300, Double.NEGATIVE_INFINITY))
            .set("data", new byte[] {0, -1})
            .set("at", Instant.parse("0001-01-01T00:00:00.000001Z"))
            .set("owner", Key.of("User", 4))
            .set("place", new GeoPoint(1.5, -2))
            .set("inner", Entity.embedded().set("n", 1).build())
            .build();
    store.put(entity);
    backend.createViews(SpannerView.like(entity).named("Everything"));
    Struct row = sql("SELECT * FROM Everything").get(0);
    assertThat(Key.parse(row.getString("EntityKey"))).isEqualTo(key);
    assertThat(row.getString("EntityName")).isEqualTo(key.name());
    assertThat(row.isNull("EntityId")).isTrue();
    assertThat(row.getString("EntityNamespace")).isEqualTo("ns");
    assertThat(row.getBoolean("flag")).isTrue();
    assertThat(row.getLong("count")).isEqualTo(Long.MIN_VALUE);
    assertThat(row.getDoubleList("ratios")).isEqualTo(entity.getList("ratios"));
    assertThat(row.getBytes("data").toByteArray()).containsExactly(0, -1);
    assertThat(row.getTimestamp("at"))
        .isEqualTo(Timestamp.parseTimestamp("0001-01-01T00:00:00.000001Z"));
    assertThat(row.getString("owner")).isEqualTo("User:4");
    assertThat(row.getString("place")).isEqualTo("1.5,-2.0");
    assertThat(row.getJson("inner")).isEqualTo("{\"n\":1}");
  }

  @Test
  void aViewLeavesOutKindredsOwnRecordsOfTheSameKind() {
    store.put(Entity.builder(Key.of("Catalog", "spring")).build());
    backend.createViews(SpannerView.of("Catalog"));
    assertThat(sql("SELECT EntityName FROM CatalogView"))
        .extracting(row -> row.getString(0))
        .containsExactly("spring");
  }

  @Test
  void aNullIsSqlsNullInAJsonColumnToo() {
    store.put(Entity.builder(Key.of("Order", 1)).set("address", null).build());
    backend.createViews(SpannerView.of("Order").column("address", ValueType.ENTITY));
    assertThat(sql("SELECT 1 FROM OrderView WHERE address IS NULL")).hasSize(1);
  }

  @Test
  void noNameCanAlterTheStatement() {
    List<String> names =
        List.of(
            "x' OR '1'='1",
            "`; DROP TABLE Entities; --",
            "a\"]\\",
            "line\nbreak\0",
            "%s $1 @p /*",
            "日本😀",
            "select",
            "SELECT",
            "EntityKey",
            "a.b",
            "9".repeat(1500));
    for (String kind : names) {
      Entity.Builder builder = Entity.builder(Key.of(kind, 1));
      names.forEach(name -> builder.set(name, name));
      Entity entity = builder.build();
      store.put(entity);
      SpannerView view = SpannerView.like(entity);
      backend.createViews(view);
      List<Struct> rows = sql("SELECT * FROM " + view.name());
      assertThat(rows).hasSize(1);
      for (int i = 0; i < entity.size(); i++) {
        assertThat(rows.get(0).getString(5 + i)).isEqualTo(EntityLayout.nameAt(entity, i));
      }
    }
  }

  @Test
  void badDeclarationsAreRefused() {
    SpannerView view = SpannerView.of("Order");
    assertThatThrownBy(() -> view.named("a`b")).isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> view.column("", ValueType.LONG))
        .isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> view.listColumn("a", ValueType.LIST))
        .isInstanceOf(InvalidInputException.class);
    assertThatThrownBy(() -> backend.createViews(view, SpannerView.of("order")))
        .hasMessageContaining("named()");
  }
}
