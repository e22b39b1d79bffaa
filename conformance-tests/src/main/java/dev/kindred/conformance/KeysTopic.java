package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Namespaces, paths, names and generated ids. */
final class KeysTopic extends Topic {
  private static final String KIND = "Keyed";

  @Rule
  void anEntityIsFoundUnderItsKeyUntilItIsDeleted() {
    Entity entity = entity(key(KIND, 1), "n", 1);
    assertThat(store().get(entity.key())).isEmpty();
    assertThat(store().put(entity)).isEqualTo(entity.key());
    assertThat(store().get(entity.key())).contains(entity);
    assertThat(other().get(entity.key())).contains(entity);
    other().delete(entity.key());
    assertThat(store().get(entity.key())).isEmpty();
    store().delete(entity.key());
    assertThat(store().list(query(KIND))).isEmpty();
  }

  @Rule
  void keysThatOnlyLookAlikeNameDifferentEntities() {
    assertDistinct(
        key(KIND, 7),
        key(KIND, -7),
        key(KIND, "7"),
        key(KIND, "07"),
        key("keyed", 7),
        key(KIND + "7", 7),
        key(KIND, "a"),
        key(KIND, "A"),
        key(KIND, "a "),
        key(KIND, "a\0"),
        key(KIND, "\u00e9"),
        key(KIND, "e\u0301"),
        key(KIND, "a").child(KIND, "b"),
        key(KIND, "c").child(KIND, "b"),
        key(KIND, "b"),
        key(KIND, "a/Keyed/b"),
        key(KIND, "a\"/Keyed:\"b"),
        key(KIND, "a#Keyed#b"));
  }

  @Rule
  void anyTextServesAsAKindOrAName() {
    assertDistinct(
        Stream.of("'; DROP TABLE x; --", "%_\\", "#a :b", "\uD83D\uDE00", " ", "__a", "`\"\n")
            .flatMap(text -> Stream.of(key(KIND, text), key(text, 1)))
            .toArray(Key[]::new));
    assertThat(ids(query("'; DROP TABLE x; --"))).containsExactly(1L);
  }

  @Rule
  void namespacesAreSeparate() {
    Key here = key(KIND, 1);
    Key there = here.inNamespace(namespace() + "-x");
    Key plain = Key.of(KIND, 1);
    assertDistinct(here, there, plain);
    assertThat(keys(store().list(query(KIND)))).containsExactly(here);
    assertThat(keys(store().list(Query.of(KIND)))).containsExactly(plain);
    store().delete(here);
    assertThat(store().getAll(List.of(here, there, plain))).containsOnlyKeys(there, plain);
  }

  @Rule
  void keysSortByKindThenIdsThenNamesWithChildrenAfterTheirParent() {
    assertKeyOrder(
        key("A", 9).child(KIND, 1),
        key(KIND, Long.MIN_VALUE),
        key(KIND, -1),
        key(KIND, 2),
        key(KIND, 2).child("A", "z").child(KIND, 1),
        key(KIND, 2).child(KIND, 1),
        key(KIND, 10),
        key(KIND, 128),
        key(KIND, 256),
        key(KIND, Long.MAX_VALUE),
        key(KIND, "1"),
        key(KIND, "Z"),
        key(KIND, "a"),
        key(KIND, "a").child(KIND, "z"),
        key(KIND, "a\0"),
        key(KIND, "a!"),
        key(KIND, "aa"),
        key(KIND, "\u00e9"),
        key(KIND + "s", 1).child(KIND, 1));
  }

  @Rule
  void namesBeyondTheBasicPlaneSortByUtf8Bytes() {
    assertKeyOrder(key(KIND, "z"), key(KIND, "\uFFFD"), key(KIND, "\uD83D\uDE00"));
  }

  @Rule
  void longNamesThatDifferOnlyAtTheEndStayApartAndInOrder() {
    String stem = "n".repeat(Limits.NAME_BYTES - 1);
    Key[] keys = "abcde".chars().mapToObj(c -> key(KIND, stem + (char) c)).toArray(Key[]::new);
    assertKeyOrder(keys);
    assertThat(keys(store().list(query(KIND).gt(Query.KEY, keys[1]).le(Query.KEY, keys[3]))))
        .containsExactly(keys[2], keys[3]);
  }

  @Rule
  void aChildNeedsNoParentAndOutlivesIt() {
    Key parent = key(KIND, 1);
    Entity child = entity(parent.child(KIND, 2), "n", 2);
    store().put(child);
    assertThat(store().get(parent)).isEmpty();
    store().put(entity(parent));
    store().delete(parent);
    assertThat(store().list(query(KIND))).containsExactly(child);
  }

  @Rule
  void aCompositeNameSortsByItsPartsSplitsBackAndIsFoundByPrefix() {
    LocalDate day = LocalDate.of(2027, 1, 9);
    Key[] keys = {
      night("inn", day, -3),
      night("inn", day, 9),
      night("inn", day, 10),
      night("inn", day.plusDays(1), 1),
      night("inn 2", day, 1),
      night("inn!", day, 1),
      night("inner", day, 1)
    };
    assertKeyOrder(keys);
    List<Entity> inn = store().list(query(KIND).keyPrefix(night("inn")));
    assertThat(keys(inn)).containsExactly(Arrays.copyOf(keys, 4));
    assertThat(inn.get(0).key().compositeName().parts()).containsExactly("inn", day, -3L);
    assertThat(store().count(query(KIND).keyPrefix(night("inn", day)))).isEqualTo(3);
  }

  @Rule
  void generatedIdsAreDistinctScatteredAndSafeInJavaScript() {
    List<Key> keys = store().putAll(numbered(12, n -> entity(incomplete(KIND), "n", n)));
    List<Long> ids = keys.stream().map(Key::id).toList();
    assertThat(ids).doesNotHaveDuplicates().allMatch(id -> id > 0 && id < 1L << 53);
    assertThat(Collections.max(ids) - Collections.min(ids))
        .as("the spread")
        .isGreaterThan(1L << 32);
    assertThat(store().getAll(keys).values())
        .containsExactlyElementsOf(numbered(12, n -> entity(keys.get((int) n - 1), "n", n)));
  }

  @Rule
  void aGeneratedIdKeepsTheParentAndNamespace() {
    Key parent = key("Parent", "p");
    Key child = parent.incompleteChild(KIND);
    Key allocated = store().allocateId(child);
    assertThat(store().get(allocated)).isEmpty();
    List<Key> keys =
        List.of(
            store().insert(entity(allocated)),
            store().put(entity(child)),
            store().insert(entity(child)),
            store().transactAndGet(tx -> tx.put(entity(child))));
    assertThat(keys(store().list(query(KIND).ancestor(parent))))
        .containsExactlyInAnyOrderElementsOf(keys);
  }

  @Rule
  void aGeneratedIdNeverOverwritesAnEntity() {
    Entity imported = entity(key(KIND, 42), "imported", true);
    store().put(imported);
    AtomicBoolean collide = new AtomicBoolean();
    Store unlucky =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public Traits traits() {
                    Traits own = super.traits();
                    return own.ids(() -> collide.getAndSet(false) ? 42 : own.nextId());
                  }
                });
    Entity fresh = entity(incomplete(KIND));
    for (Supplier<Key> write :
        List.<Supplier<Key>>of(
            () -> unlucky.put(fresh),
            () -> unlucky.insert(fresh),
            () -> unlucky.putAll(List.of(fresh, fresh)).get(0),
            () -> unlucky.transactAndGet(tx -> tx.put(fresh)))) {
      collide.set(true);
      Key key = write.get();
      assertThat(stored(key)).isEqualTo(entity(key));
      assertThat(stored(imported.key())).isEqualTo(imported);
    }
  }

  @Rule
  void anIncompleteKeyCannotBeReadOrDeleted() {
    given(entity(key(KIND, 1)));
    assertRefused(KIND, InvalidInputException.class, () -> store().get(incomplete(KIND)))
        .hasMessageContaining("incomplete");
    assertRefused(
        KIND,
        InvalidInputException.class,
        () -> store().deleteAll(List.of(key(KIND, 1), incomplete(KIND))));
  }

  @Rule
  void malformedAndReservedNamesAreRefused() {
    assertThatThrownBy(() -> key(KIND, 0)).isInstanceOf(InvalidInputException.class);
    Map.of("", "empty", "__x__", "reserved", "a\uD800", "surrogate")
        .forEach(
            (name, cause) ->
                Stream.<Runnable>of(
                        () -> key(KIND, name),
                        () -> key(name, 1),
                        () -> entity(key(KIND, 1), name, 1))
                    .forEach(
                        use ->
                            assertThatThrownBy(use::run)
                                .isInstanceOf(InvalidInputException.class)
                                .hasMessageContaining(cause)));
  }

  @Rule
  void theReservedNamespaceIsOnlyForTheSystemView() {
    Entity record = entity(SystemKeys.of("Probe", namespace()), "n", 1);
    assertThatThrownBy(() -> store().put(record))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("reserved");
    assertThatThrownBy(() -> store().transact(tx -> tx.put(record)))
        .isInstanceOf(InvalidInputException.class);
    assertThat(store().system().get(record.key())).isEmpty();
    store().system().put(record);
    assertThatThrownBy(() -> store().delete(record.key()))
        .isInstanceOf(InvalidInputException.class);
    assertThat(other().system().get(record.key())).contains(record);
  }

  private Key night(Object... parts) {
    return Key.of(KIND, CompositeName.of(parts)).inNamespace(namespace());
  }

  private void assertDistinct(Key... keys) {
    List<Entity> entities = numbered(keys.length, n -> entity(keys[(int) n - 1], "n", n));
    store().putAll(entities);
    assertThat(store().getAll(List.of(keys)).values()).containsExactlyElementsOf(entities);
  }

  private void assertKeyOrder(Key... ascending) {
    List<Entity> entities = new ArrayList<>(Stream.of(ascending).map(key -> entity(key)).toList());
    Collections.reverse(entities);
    store().putAll(entities);
    assertThat(keys(store().list(query(KIND)))).containsExactly(ascending);
    assertThat(keys(Pages.items(store(), query(KIND), 2))).containsExactly(ascending);
  }
}
