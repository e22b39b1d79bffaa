package dev.kindred.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Claims;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Samples of format 1 of what every backend stores alike. They must stay readable as they are. */
class StoredFormatsTest {
  private static final Index BY_TOTAL =
      Index.on("Order").equalTo("status").desc("total").typed("total", ValueType.LONG).reversible();
  private static final Index EMAIL = Index.on("User").equalTo("email").unique();
  private static final Schema SCHEMA =
      Schema.of(
          BY_TOTAL,
          EMAIL,
          Index.on("Order").ancestor().asc("placedAt").shards(4),
          Index.on("User").asc("name").eventual(),
          Schema.guarded("Hotel"),
          Schema.shared("Legacy"));
  private static final Query OPEN = Query.of("Order").eq("status", "open").orderByDesc("total");

  private static Store withOrders() {
    Store store = Store.open("mem:", SCHEMA);
    for (int id = 1; id <= 5; id++) {
      store.put(
          Entity.builder(Key.of("Customer", "ann").child("Order", id))
              .set("status", "open")
              .set("total", id * 10)
              .build());
    }
    return store;
  }

  @Test
  void cursorsResume() {
    try (Store store = withOrders()) {
      assertThat(
              store
                  .page(
                      OPEN,
                      2,
                      Cursor.parse(
                          "AQCRy0li_ZOWhQAAAAAAAAAC33_________XRHZ0dXBuZnMAAmJvbwBQc2VmcwABgAAAAAAAAAS3espV"))
                  .items())
          .extracting(order -> order.key().id())
          .containsExactly(3L, 2L);
      assertThat(
              store
                  .page(
                      OPEN,
                      2,
                      Cursor.parse(
                          "AQGRy0li_ZOWhQAAAAAAAAAC33_________hRHZ0dXBuZnMAAmJvbwBQc2VmcwABgAAAAAAAAAMTa-LQ"))
                  .items())
          .extracting(order -> order.key().id())
          .containsExactly(5L, 4L);
    }
  }

  @Test
  void theCatalogLoads() throws IOException {
    try (Store store = Store.open("mem:", Schema.of());
        var sample = getClass().getResourceAsStream("catalog-1.json")) {
      store.system().put(EntityJson.read(new String(sample.readAllBytes(), UTF_8)));
      assertThat(store.admin().storedSchema()).isEqualTo(SCHEMA);
    }
  }

  @Test
  void namesDerivedFromDeclarationsStayTheSame() {
    assertThat(BY_TOTAL.id()).isEqualTo("937dd4d7447f3132");
    assertThat(Claims.key(EMAIL, "", List.of("ann")).name())
        .isEqualTo("595ef0218d333307.b2ec8faa57b8b24217cd8dd5a4cf6510e1fe6108");
    assertThat(SystemKeys.guard(Key.of("Hotel", 1), "Room").name())
        .isEqualTo("d8537f66-ac20-3b83-ae45-e21640b9fa16");
  }
}
