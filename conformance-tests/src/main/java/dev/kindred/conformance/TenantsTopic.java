package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.Usage;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Toolkit;
import dev.kindred.spi.support.Futures;
import dev.kindred.spi.support.Text;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Views that hold a program to one namespace, and idempotency keys that keep tenants apart. */
final class TenantsTopic extends Topic {
  private static final String KIND = "Tenanted";
  private static final Key PLAIN = Key.of(KIND, 1);
  private static final TransactionOptions R1 = TransactionOptions.defaults().idempotencyKey("r1");

  record Memo(@Id Long id, String text) {}

  @Override
  Schema schema() {
    return Schema.of(Index.on(KIND).equalTo("n"), Schema.guarded("TenantedChild"));
  }

  private Store acme() {
    return store().inNamespace(namespace());
  }

  private Store rival() {
    return store().inNamespace(namespace() + "-b");
  }

  @Rule
  void keysAndQueriesOfTheDefaultNamespaceMeanTheTenants() {
    Store store = store();
    String tenant = namespace();
    // doc:start tenant-view
    Store acme = store.inNamespace(tenant);
    Key stored = acme.put(Entity.builder(Key.of("Tenanted", 1)).set("n", 1).build());
    List<Entity> found = acme.list(Query.of("Tenanted").eq("n", 1));
    // doc:end
    rival().put(entity(PLAIN, "n", 1, "whose", "rival's"));
    Entity own = entity(key(KIND, 1), "n", 1);
    assertThat(stored).isEqualTo(own.key());
    assertThat(found).containsExactly(own);
    assertThat(acme.get(PLAIN)).contains(own);
    assertThat(acme.async().get(PLAIN).join()).contains(own);
    assertThat(acme.getAll(List.of(PLAIN, stored))).isEqualTo(Map.of(PLAIN, own, stored, own));
    assertThat(acme.list(Query.of(KIND).ancestor(PLAIN))).containsExactly(own);
    assertThat(
            acme.list(Query.union(Query.of(KIND).eq(Query.KEY, PLAIN), Query.of(KIND).eq("n", 2))))
        .containsExactly(own);
    assertThat(acme.allocateId(Key.incomplete(KIND)).namespace()).isEqualTo(tenant);
    assertThat(acme.patch(Patch.of(PLAIN).add("n", 1))).isTrue();
    acme.deleteAll(List.of(PLAIN));
    assertThat(store.getAll(List.of(PLAIN, stored))).isEmpty();
    assertThat(rival().count(Query.of(KIND))).isEqualTo(1);
  }

  @Rule
  void transactionsAndRepositoriesAreTheTenantsToo() {
    Key child = PLAIN.child("TenantedChild", 1);
    acme()
        .transact(
            tx -> {
              tx.insert(entity(child));
              assertThat(tx.getAll(List.of(child))).containsOnlyKeys(child);
              assertThat(tx.count(Query.of(child.kind()).ancestor(PLAIN))).isEqualTo(1);
              tx.repository(Memo.class).put(new Memo(1L, "a"));
            });
    Repository<Memo> memos = acme().repository(Memo.class);
    assertThat(memos.key(1)).isEqualTo(key("Memo", 1));
    assertThat(memos.list(memos.query())).containsExactly(new Memo(1L, "a"));
    assertThat(store().get(child.inNamespace(namespace()))).isPresent();
    assertThat(rival().repository(Memo.class).list(Query.of("Memo"))).isEmpty();
  }

  @Rule
  void aTenantsRepositoryStaysTheirsInATransactionOfTheWholeStore() {
    Repository<Memo> memos = acme().repository(Memo.class);
    Memo own = new Memo(store().allocateId(Key.incomplete("Memo")).id(), "own");
    Key plain = store().repository(Memo.class).put(new Memo(own.id(), "nobody's"));
    closeLater(() -> store().delete(plain));
    memos.put(own);
    store()
        .transact(
            tx -> {
              assertThat(memos.in(tx).getAll(List.of(plain))).isEqualTo(Map.of(plain, own));
              memos.in(tx).deleteAll(List.of(plain));
            });
    assertThat(memos.get(plain)).isEmpty();
    assertThat(store().get(plain)).isPresent();
  }

  @Rule
  void anotherTenantsKeysAndQueriesAreRefused() {
    Entity own = entity(key(KIND, 1), "n", 1);
    given(own);
    Key key = own.key();
    Store rival = rival().withTimeout(Duration.ofMinutes(1)).eventual().system();
    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> rival.get(key),
            () -> rival.getAll(List.of(key)),
            () -> Futures.join(rival.async().get(key)),
            () -> rival.put(own),
            () -> rival.deleteAll(List.of(key)),
            () -> rival.patch(Patch.of(key).add("n", 1)),
            () -> rival.list(query(KIND)),
            () -> rival.count(Query.of(KIND).ancestor(key)),
            () -> rival.page(Query.union(Query.of(KIND), query(KIND)), 1),
            () -> rival.transact(tx -> tx.get(key)),
            () -> rival.transact(tx -> tx.delete(key)),
            () -> rival.transact(R1.scopedTo(namespace()), tx -> {}),
            () -> rival.repository(Memo.class).get(key("Memo", 1)),
            () -> rival.admin().kinds(namespace()),
            () -> rival.inNamespace(namespace()))) {
      assertRefused(KIND, InvalidInputException.class, call).hasMessageContaining(namespace());
    }
  }

  @Rule
  void aTenantsToolkitReadsNoOtherTenant() {
    Key key = acme().put(entity(PLAIN));
    KindName kind = KindName.of(key);
    KeyRange all = KeyRange.of(kind);
    Toolkit rivals = rival().admin().toolkit();
    RangeSource source = rivals.withExpired().ranges(() -> List.of(kind), false);

    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> source.read(all, 1),
            () -> source.keys(all, 1),
            () -> source.reread(List.of(key)),
            () -> source.nativeSplits(kind, 2),
            () -> rivals.reserveIds(List.of(key)))) {
      assertRefused(KIND, InvalidInputException.class, call).hasMessageContaining(namespace());
    }
    assertThat(acme().admin().toolkit().ranges(() -> List.of(kind), true).keys(all, 1))
        .containsExactly(key);
  }

  @Rule
  void aTenantWatchesOnlyItsOwnRecords() {
    List<Entity> records =
        Stream.of(namespace(), namespace() + "-b", "")
            .map(tenant -> entity(SystemKeys.of(tenant, "Probe", "watched-" + namespace())))
            .toList();
    List<Entity> seen = new ArrayList<>();
    closeLater(acme().admin().toolkit().watch(seen::add)::run);

    records.forEach(store().system()::put);

    assertThat(seen).containsExactly(records.get(0));
  }

  @Rule
  void twoTenantsMayUseOneIdempotencyKey() {
    Function<Transaction, Key> create = tx -> tx.put(entity(Key.incomplete(KIND)));
    Key first = acme().transactAndGet(R1, create);
    assertThat(rival().transactAndGet(R1, create).namespace()).isEqualTo(namespace() + "-b");
    assertThat(acme().transactAndGet(R1, create)).isEqualTo(first);
    assertThat(other().transactAndGet(R1.scopedTo(namespace()), create)).isEqualTo(first);
    assertThat(keys(store().list(query(KIND)))).containsExactly(first);
  }

  @Rule
  void noIdempotencyKeyOfTheWholeStoreNamesATenantsReceipt() {
    acme().transactAndGet(R1, tx -> "acme's");
    String name = SystemKeys.tenantPrefix(namespace()) + Text.digest("r1");
    assertRefused(
        KIND,
        InvalidInputException.class,
        () -> store().transactAndGet(R1.idempotencyKey(name), tx -> "nobody's"));
  }

  @Rule
  void aTenantDeletesOnlyItsOwnReceipts() {
    acme().transactAndGet(R1, tx -> "first");
    rival().transactAndGet(R1, tx -> "first");
    withOptions(options -> options.clock(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(1))))
        .inNamespace(namespace())
        .admin()
        .deleteReceipts(Duration.ZERO, BulkOptions.defaults());
    assertThat(acme().<String>transactAndGet(R1, tx -> "second")).isEqualTo("second");
    assertThat(rival().<String>transactAndGet(R1, tx -> "second")).isEqualTo("first");
  }

  @Rule
  void aTenantSeesOnlyItsOwnUnfinishedWork() {
    String name = SystemKeys.tenantPrefix(namespace()) + "job:mine";
    Checkpoints checkpoints = store().admin().toolkit().checkpoints();
    closeLater(() -> checkpoints.discard(name, definition -> true));
    checkpoints.lock(name, "", BulkOptions.defaults(), new Usage()).close();
    assertThat(acme().admin().unfinishedWork()).containsOnlyKeys(name);
    assertThat(rival().admin().unfinishedWork()).isEmpty();
  }

  @Rule
  void anIdempotencyKeyWithoutAScopeCannotWriteForATenant() {
    TransactionOptions unscoped = TransactionOptions.defaults().idempotencyKey(namespace());
    Function<Transaction, Key> create = tx -> tx.put(entity(incomplete(KIND)));
    assertRefused(KIND, InvalidInputException.class, () -> store().transactAndGet(unscoped, create))
        .hasMessageContainingAll("scopedTo(", "scopedToStore()");
    Key first = store().transactAndGet(unscoped.scopedToStore(), create);
    assertThat(rival().transactAndGet(unscoped.scopedToStore(), create)).isEqualTo(first);
  }
}
