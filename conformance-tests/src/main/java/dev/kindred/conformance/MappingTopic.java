package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.Page;
import dev.kindred.Parent;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoredAs;
import dev.kindred.Unindexed;
import dev.kindred.Usage;
import dev.kindred.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Repositories: their verbs, their queries, and transactions. */
final class MappingTopic extends Topic {
  // doc:start mapped-record
  enum Status {
    OPEN,
    PAID
  }

  record Purchase(
      @Id @Nullable Long id,
      @Parent Key customer,
      Status status,
      double price,
      @Unindexed String note) {}

  // doc:end

  @StoredAs("Purchase")
  record HiddenPrice(@Id Long id, @Unindexed double price) {}

  static final class Draft {
    @Id long id;
    String text = "";
  }

  @Override
  Schema schema() {
    return Schema.of(Index.on("Purchase").equalTo("status").asc("price"));
  }

  private Repository<Purchase> purchases() {
    return repository(Purchase.class);
  }

  private Purchase purchase(long id, double price) {
    return new Purchase(id, key("Customer", "ann"), Status.OPEN, price, "");
  }

  @Rule
  void aRecordIsStoredQueriedAndUpdated() {
    Store store = store();
    Key ann = key("Customer", "ann");
    String tenant = namespace();

    // doc:start mapping-repository
    Repository<Purchase> purchases = store.repository(Purchase.class).inNamespace(tenant);

    Key key = purchases.put(new Purchase(null, ann, Status.OPEN, 10.5, "ring twice"));
    List<Purchase> dear =
        purchases.list(purchases.query().eq("status", Status.OPEN).gt("price", 10));
    purchases.update(
        key, p -> new Purchase(p.id(), p.customer(), Status.PAID, p.price(), p.note()));
    // doc:end

    assertThat(dear).containsExactly(new Purchase(key.id(), ann, Status.OPEN, 10.5, "ring twice"));
    assertThat(stored(key))
        .isEqualTo(
            entity(key, "status", "PAID", "price", 10.5).toBuilder()
                .setUnindexed("note", "ring twice")
                .build());
    assertThat(purchases.key(ann, key.id())).isEqualTo(key);
    purchases.delete(key);
    assertThat(purchases.update(key, p -> p)).isEmpty();
  }

  @Rule
  void pagesStreamsAndAggregatesGiveObjects() {
    List<Purchase> all = List.of(purchase(3, 1), purchase(2, 2), purchase(1, 6));
    List<Key> keys = purchases().replaceAll(all);
    Query open = Query.of("Purchase").eq("status", Status.OPEN).orderBy("price");

    Page<Purchase> first = purchases().page(open, 2);

    assertThat(first.items()).isEqualTo(all.subList(0, 2));
    assertThat(purchases().page(open, 2, first.next().orElseThrow()).items())
        .containsExactly(all.get(2));
    assertThat(purchases().stream(open).toList()).isEqualTo(all);
    assertThat(purchases().keys(open)).isEqualTo(keys);
    assertThat(purchases().getAll(keys).values()).containsExactlyElementsOf(all);
    assertThat(purchases().count(open)).isEqualTo(3);
    assertThat(purchases().sum(open, "price")).isEqualTo(9.0);
  }

  @Rule
  void versionsGuardObjects() {
    Key key = purchases().insert(purchase(1, 1));
    Version read = purchases().getVersioned(key).orElseThrow().version();
    purchases().putIfUnchanged(purchase(1, 2), read);

    assertThatThrownBy(() -> purchases().putIfUnchanged(purchase(1, 3), read))
        .isInstanceOf(ConflictException.class);
    assertThatThrownBy(() -> purchases().deleteIfUnchanged(key, read))
        .isInstanceOf(ConflictException.class);
    assertThatThrownBy(() -> purchases().insert(purchase(1, 3)))
        .isInstanceOf(AlreadyExistsException.class);
    assertThat(purchases().get(key)).contains(purchase(1, 2));
  }

  @Rule
  void aRepositoryInATransactionIsPartOfIt() {
    Key key = purchases().replace(purchase(1, 1));

    assertThatThrownBy(
            () ->
                store()
                    .transact(
                        tx -> {
                          tx.repository(Purchase.class).put(purchase(1, 2));
                          assertThat(purchases().in(tx).get(key)).contains(purchase(1, 2));
                          throw new IllegalStateException();
                        }))
        .isInstanceOf(IllegalStateException.class);

    assertThat(purchases().get(key)).contains(purchase(1, 1));
  }

  @Rule
  void aMutableObjectLearnsItsGeneratedId() {
    Repository<Draft> drafts = repository(Draft.class);
    Draft draft = new Draft();

    Key key = drafts.put(draft);
    draft.text = "second";

    assertThat(drafts.put(draft)).isEqualTo(key).isEqualTo(key("Draft", draft.id));
    assertThat(drafts.get(key).orElseThrow().text).isEqualTo("second");
  }

  @Rule
  void mistakesFailAtOnceAndNameTheirCause() {
    Usage usage = new Usage();
    Store metered = store().metered(usage);
    Repository<Purchase> purchases = metered.repository(Purchase.class).inNamespace(namespace());

    assertThatThrownBy(() -> metered.repository(HiddenPrice.class))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("HiddenPrice.price");
    assertThatThrownBy(() -> purchases.list(purchases.query().eq("staus", Status.OPEN)))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining("staus");
    assertThatThrownBy(() -> purchases.list(purchases.query().project("price")))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining("whole objects");
    assertThatThrownBy(() -> purchases.delete(Key.of("Purchase", 1)))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("namespace");
    assertThatThrownBy(() -> purchases.get(key("Purchase", "named")))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("takes an id");
    assertThat(usage.requests()).isZero();
    assertThatThrownBy(() -> store().list(query("Purchase").eq("status", Status.OPEN)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("status");
  }

  @Rule
  void anUpdateCannotMoveAnObject() {
    Key key = purchases().replace(purchase(1, 1));

    assertRefused(
            "Purchase",
            InvalidInputException.class,
            () -> purchases().update(key, p -> purchase(2, 1)))
        .hasMessageContaining("changed its key");
  }
}
