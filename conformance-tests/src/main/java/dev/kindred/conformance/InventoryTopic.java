package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Admin;
import dev.kindred.BulkOptions;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.ValueType;
import dev.kindred.spi.SystemKeys;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a store holds, and clearing out its old receipts. */
final class InventoryTopic extends Topic {
  @Rule
  void namespacesKindsAndPropertiesAreListed() {
    Key emptied = key("Listed", 1).inNamespace(namespace() + "-emptied");
    given(
        entity(key("Listed", 1), "a", 1, "b", List.of(entity(null, "c", "x"))),
        entity(key("Listed", 2), "a", null),
        entity(key("Root", 1).child("Child", 1)),
        entity(key("Emptied", 1)),
        entity(emptied));
    store().deleteAll(List.of(key("Emptied", 1), emptied));

    Admin admin = store().admin();
    assertThat(admin.namespaces())
        .contains(namespace())
        .doesNotContain(emptied.namespace(), SystemKeys.NAMESPACE);
    assertThat(admin.kinds(namespace())).containsExactly("Child", "Listed");
    assertThat(admin.properties(query("Listed")))
        .isEqualTo(
            Map.of(
                "a", Set.of(ValueType.LONG, ValueType.NULL),
                "b", Set.of(ValueType.LIST, ValueType.ENTITY),
                "b.c", Set.of(ValueType.STRING)));
  }

  @Rule
  void onlyOldReceiptsAreDeleted() {
    Instant first = Instant.parse("1990-01-01T00:00:00Z");
    Store later = at(first.plus(Duration.ofDays(10)));
    assertThat(once(at(first), "old", 1)).isEqualTo(1);
    assertThat(once(later, "new", 1)).isEqualTo(1);

    assertThat(
            later
                .admin()
                .deleteReceipts(Duration.ofDays(7), BulkOptions.defaults())
                .count("deleted"))
        .isEqualTo(1);
    assertThat(once(later, "old", 2)).isEqualTo(2);
    assertThat(once(later, "new", 2)).isEqualTo(1);
  }

  private Store at(Instant now) {
    return withOptions(options -> options.clock(Clock.fixed(now, ZoneOffset.UTC)));
  }

  private long once(Store store, String name, long value) {
    return store.transactAndGet(
        TransactionOptions.defaults().idempotencyKey(name).scopedTo(namespace()),
        tx -> {
          tx.put(entity(key("Paid", name), "value", value));
          return value;
        });
  }
}
