package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.support.OpenTransaction;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A transaction that is begun and committed in separate calls, as Spring's are. */
class OpenTransactionsTest {
  private static final Query OPEN = Query.of("Order").eq("status", "open").orderBy("total");

  @TempDir Path folder;

  private static Entity order(long id, long total) {
    return Entity.builder(Key.of("Order", id))
        .set("status", "open")
        .set("total", total)
        .set("tags", List.of("a", "b"))
        .setUnindexed("at", Instant.EPOCH)
        .build();
  }

  @ParameterizedTest
  @EnumSource
  void itsQueriesSeeItsWritesAndLoseNoUpdate(Backends backend) {
    try (Store store =
        Store.open(
            backend.emptyUrl(folder),
            Schema.of(Index.on("Order").equalTo("status").asc("total")))) {
      store.applySchema();
      store.putAll(List.of(order(1, 10), order(2, 20)));

      try (OpenTransaction open = store.admin().toolkit().begin()) {
        assertThat(open.stream(OPEN)).containsExactly(order(1, 10), order(2, 20));
        open.transaction().put(order(1, 30));
        assertThat(open.page(OPEN, 5, null).items()).containsExactly(order(2, 20), order(1, 30));
        // A result that it does not write may change.
        store.outsideTransactions().put(order(2, 21));
        open.commit();
      }

      try (OpenTransaction open = store.admin().toolkit().begin()) {
        assertThat(open.stream(OPEN)).containsExactly(order(2, 21), order(1, 30));
        store.outsideTransactions().put(order(2, 22));
        open.transaction().putAll(List.of(order(2, 40), order(3, 50)));
        assertThatThrownBy(open::commit).isInstanceOf(ConflictException.class);
      }
      assertThat(store.list(OPEN)).containsExactly(order(2, 22), order(1, 30));
    }
  }
}
