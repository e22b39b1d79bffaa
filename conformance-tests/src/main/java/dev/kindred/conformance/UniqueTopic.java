package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Claims;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Unique indexes. */
final class UniqueTopic extends Topic {
  private static final Index EMAIL = Index.on("Login").equalTo("email").unique();
  private static final Index SEAT = Index.on("Seating").equalTo("row", "seat").unique();

  @Override
  Schema schema() {
    return Schema.of(EMAIL, SEAT);
  }

  private Entity login(long id, @Nullable Object email) {
    return entity(key("Login", id), "email", email);
  }

  @Rule
  void aTakenValueIsRefusedOnEveryWritePath() {
    given(login(1, "a"), login(2, "b"));
    assertRefused("Login", DuplicateValueException.class, () -> store().put(login(2, "a")))
        .hasMessageContainingAll("email", key("Login", 1).toString());
    assertRefused("Login", DuplicateValueException.class, () -> other().insert(login(3, "a")));
    assertRefused(
        "Login",
        DuplicateValueException.class,
        () -> store().put(entity(incomplete("Login"), "email", "a")));
    assertRefused(
        "Login",
        DuplicateValueException.class,
        () -> store().putIfUnchanged(login(2, "a"), version(key("Login", 2))));
    assertRefused(
        "Login",
        DuplicateValueException.class,
        () -> store().transact(tx -> tx.putAll(List.of(login(3, "c"), login(4, "c")))));
    List<WriteResult> results =
        store().write(List.of(Write.put(login(3, "a")), Write.put(login(4, "d"))));
    assertThat(results.get(0).error()).isInstanceOf(DuplicateValueException.class);
    assertThat(ids(query("Login"))).containsExactly(1L, 2L, 4L);
    assertThat(ids(query("Login").eq("email", "a"))).containsExactly(1L);
  }

  @Rule
  void aValueIsReleasedByAChangeOrADeleteAndCanBeSwapped() {
    given(login(1, "a"), login(2, "b"));
    store().put(login(1, "a"));
    store().transact(tx -> tx.putAll(List.of(login(1, "b"), login(2, "a"))));
    assertRefused("Login", DuplicateValueException.class, () -> store().put(login(3, "b")));
    store().put(login(1, "c"));
    store().delete(key("Login", 2));
    assertThat(store().system().getAll(List.of(claim("a"), claim("b"), claim("c"))))
        .containsOnlyKeys(claim("c"));
    given(login(3, "a"), login(4, "b"));
    assertThat(ids(query("Login"))).containsExactly(1L, 3L, 4L);
  }

  private Key claim(String email) {
    return Claims.key(EMAIL, namespace(), List.of(email));
  }

  @Rule
  void nullsOtherNamespacesAndPartsOfACombinationDoNotCollide() {
    Key elsewhere = Key.of("Login", 1).inNamespace(namespace() + "-b");
    given(
        login(1, null),
        login(2, null),
        login(3, "a"),
        entity(elsewhere, "email", "a"),
        entity(key("Seating", 1), "row", 1, "seat", 2),
        entity(key("Seating", 2), "row", 2, "seat", 2));
    assertRefused(
        "Seating",
        DuplicateValueException.class,
        () -> store().put(entity(key("Seating", 3), "row", 1, "seat", 2)));
  }

  @Rule
  void eachElementOfAListIsUniqueUpToALimit() {
    given(login(1, List.of("a", "b", "b")));
    assertRefused(
        "Login", DuplicateValueException.class, () -> store().put(login(2, List.of("c", "b"))));
    assertRefused(
        "Login",
        LimitExceededException.class,
        () -> store().put(login(2, LongStream.range(0, 41).boxed().toList())));
  }

  @Rule
  void ofManyThreadsThatWantOneValueExactlyOneGetsIt() {
    AtomicInteger refused = new AtomicInteger();
    inParallel(
        4,
        thread -> {
          try {
            (thread % 2 == 0 ? store() : other()).put(login(thread + 1, "a"));
          } catch (DuplicateValueException e) {
            refused.incrementAndGet();
          }
        });
    assertThat(refused).hasValue(3);
    assertThat(store().count(query("Login"))).isEqualTo(1);
  }

  @Rule
  void aSharedKindCannotHaveAUniqueIndex() {
    assertThatThrownBy(() -> Schema.of(EMAIL, Schema.shared("Login")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("Login");
  }

  @Rule
  void addingOneToExistingDataReportsDuplicatesAndBindsOlderCode() {
    Storage storage = freshStorage();
    Store old = open(storage.open(), Schema.of(), SHORT_LEASES);
    old.applySchema();
    old.putAll(List.of(login(1, "a"), login(2, "a"), login(3, "b")));
    Store store = open(storage.open(), Schema.of(EMAIL), SHORT_LEASES);
    assertThatThrownBy(store::applySchema)
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContainingAll(key("Login", 1).toString(), key("Login", 2).toString());
    old.delete(key("Login", 1));
    store.applySchema();
    assertThatThrownBy(() -> old.put(login(4, "a"))).isInstanceOf(DuplicateValueException.class);
    assertThatThrownBy(() -> old.put(login(4, "b"))).isInstanceOf(DuplicateValueException.class);
    store.admin().drop(EMAIL);
    store.put(login(4, "a"));
    assertThat(
            store
                .system()
                .list(Query.of(Claims.kind("Login").kind()).inNamespace(SystemKeys.NAMESPACE)))
        .isEmpty();
  }
}
