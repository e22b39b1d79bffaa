package dev.kindred.patterns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.ValueType;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UniqueLookupTest extends OnMemory {
  @Test
  void findsByValueInAndOutsideTransactions() {
    // doc:start unique
    Index email = Index.on("User").equalTo("email").unique();
    try (Store store = Store.open("mem:", Schema.of(email))) {
      store.applySchema();
      store.put(Entity.builder(Key.of("User", 1)).set("email", "ann@example.com").build());

      Entity second = Entity.builder(Key.of("User", 2)).set("email", "ann@example.com").build();
      assertThatThrownBy(() -> store.put(second)).isInstanceOf(DuplicateValueException.class);

      UniqueLookup byEmail = UniqueLookup.of(store, email);
      assertThat(byEmail.find("ann@example.com")).isPresent();
      store.transact(tx -> assertThat(byEmail.findIn(tx, "ann@example.com")).isPresent());
    }
    // doc:end
  }

  @Test
  void aTransactionThatFoundNothingRerunsWhenTheValueIsTaken() {
    Index price = Index.on("Item").equalTo("price").typed("price", ValueType.DOUBLE).unique();
    try (Store typed = Store.open("mem:", Schema.of(price))) {
      List<Boolean> found = new ArrayList<>();
      typed.transact(
          tx -> {
            found.add(UniqueLookup.of(typed, price).findIn(tx, 10).isPresent());
            if (found.size() == 1) {
              typed
                  .outsideTransactions()
                  .put(Entity.builder(Key.of("Item", 1)).set("price", 10.0).build());
            }
            tx.put(Entity.builder(Key.of("Note", 1)).build());
          });
      assertThat(found).containsExactly(false, true);
    }
  }

  @Test
  void aTypeThatOnlyTheCatalogKnowsConvertsTheValue() {
    Index price = Index.on("Item").equalTo("price").unique();
    try (Store newer = Store.open(backend, Schema.of(price.typed("price", ValueType.DOUBLE)));
        Store older = Store.open(backend, Schema.of(price))) {
      newer.applySchema();
      newer.put(Entity.builder(Key.of("Item", 1)).set("price", 10.0).build());
      UniqueLookup byPrice = UniqueLookup.of(older, price);
      assertThat(byPrice.find(10)).isPresent();
      older.transact(tx -> assertThat(byPrice.findIn(tx, 10)).isPresent());
    }
  }

  @Test
  void anIndexThatIsNotBuiltIsRefused() {
    Index email = Index.on("User").equalTo("email").unique();
    try (Store newer = Store.open(backend, Schema.of(email))) {
      assertThatThrownBy(() -> newer.transact(tx -> UniqueLookup.of(newer, email).findIn(tx, "a")))
          .isInstanceOf(IndexNotReadyException.class);
    }
    assertThatThrownBy(() -> UniqueLookup.of(store, email))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void aValueThatMovesAfterEachReadIsStillFound() {
    Index email = Index.on("User").equalTo("email").unique();
    try (Store mover = Store.open(backend, Schema.of(email))) {
      mover.applySchema();
      mover.put(Entity.builder(Key.of("User", 1)).set("email", "a").build());
      Backend moving =
          new ForwardingBackend(backend) {
            private long holder = 1;

            @Override
            public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
              if (holder < 4 && keys.contains(Key.of("User", holder))) {
                Key from = Key.of("User", holder++);
                mover.transact(
                    tx -> {
                      tx.put(Entity.builder(from).build());
                      tx.put(Entity.builder(Key.of("User", holder)).set("email", "a").build());
                    });
              }
              return super.lookup(keys, consistency, call);
            }
          };
      try (Store reader = Store.open(moving, Schema.of(email))) {
        assertThat(UniqueLookup.of(reader, email).find("a").map(Entity::key))
            .contains(Key.of("User", 4));
      }
    }
  }
}
