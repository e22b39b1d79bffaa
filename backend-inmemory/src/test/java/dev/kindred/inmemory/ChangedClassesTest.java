package dev.kindred.inmemory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.inject.Guice;
import com.google.inject.Inject;
import dev.kindred.Declaration;
import dev.kindred.Entity;
import dev.kindred.FormerNames;
import dev.kindred.Id;
import dev.kindred.IgnoreCase;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.Key;
import dev.kindred.MappingException;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoredAs;
import dev.kindred.ValueType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a store refuses of a class, given its schema and the entities that older classes saved. */
class ChangedClassesTest {
  enum Tier {
    @FormerNames("BASIC")
    FREE
  }

  record User(
      @Id long id,
      @FormerNames("email") String mail,
      Tier tier,
      long score,
      String team,
      @IgnoreCase String login,
      BigDecimal credit) {
    static User of(long id, String mail) {
      return new User(id, mail, Tier.FREE, 0, null, null, null);
    }
  }

  @StoredAs("User")
  record Older(@Id long id) {}

  @AutoClose private Store store;

  private Repository<User> open(Declaration... declarations) {
    store = Store.open("mem:", Schema.of(declarations));
    return store.repository(User.class);
  }

  private void givenOld(int count) {
    store.putAll(
        LongStream.rangeClosed(1, count)
            .mapToObj(
                id ->
                    Entity.builder(Key.of("User", id))
                        .set("email", "e" + id)
                        .set("tier", "BASIC")
                        .set("login", "L" + id)
                        .build())
            .toList());
  }

  private static void assertNeedsResave(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(IndexNotReadyException.class)
        .hasMessageContaining("Job.resave(User.class)");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 600})
  void aQueryThatWouldMissOldEntitiesIsRefused(int count) {
    Repository<User> users =
        open(
            Index.builtIn("User", "mail", "tier", "login_folded"),
            Index.on(User.class).asc(User::score),
            Index.on(User.class).asc(User::team));
    givenOld(count);
    Query all = users.query();

    for (Query query :
        List.of(
            all.eq("mail", "e1"),
            all.orderBy("mail"),
            all.eq("tier", Tier.FREE),
            all.eq("login", "l1"),
            all.eq(User::score, 0),
            all.eq(User::team, null),
            all.orderBy(User::team))) {
      assertNeedsResave(() -> users.list(query));
      assertNeedsResave(() -> store.count(query));
    }
    assertThat(users.count(all)).isEqualTo(count);
    assertThat(users.list(all.eq(User::team, "red")))
        .as("no old entity loads with a team")
        .isEmpty();
  }

  @Test
  void anIndexThatIsDeclaredByStringsStaysSparse() {
    Repository<User> users = open(Index.on("User").equalTo("score"));
    givenOld(1);

    assertThat(users.list(users.query().eq("score", 0))).isEmpty();
  }

  @Test
  void aKindThatTheClassFilledItselfNeedsNoResave() {
    Repository<User> users = open(Index.on(User.class).equalTo(User::mail));
    users.putAll(LongStream.rangeClosed(1, 600).mapToObj(id -> User.of(id, "m")).toList());

    assertThat(users.count(users.query().eq(User::mail, "m"))).isEqualTo(600);
  }

  @Test
  void aUniqueIndexOnARenamedFieldWaitsForTheResave() {
    Repository<User> users = open(Index.on("User").equalTo("mail").unique());
    givenOld(1);

    assertNeedsResave(() -> users.put(User.of(2, "e1")));
    assertNeedsResave(
        () -> store.transact(tx -> tx.repository(User.class).insert(User.of(2, "e1"))));
  }

  @Test
  void aUniqueIndexOnAFormerNameIsRefused() {
    Repository<User> users = open(Index.on("User").equalTo("email").unique());

    assertThatThrownBy(() -> users.put(User.of(1, "a")))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("[mail]");
  }

  @Test
  void aUniqueIndexOnAPropertyThatNothingHasIsRefused() {
    open(Index.on("User").equalTo("team").unique());
    Repository<Older> older = store.repository(Older.class);
    assertThatThrownBy(() -> older.put(new Older(1)))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("would enforce nothing");

    store.put(Entity.builder(Key.of("User", 2)).set("team", "red").build());

    assertThat(older.put(new Older(1)).id()).isOne();
  }

  @Test
  void anIndexThatContradictsItsClassIsRefusedOnOpening() {
    Map.of(
            Index.on(User.class).equalTo("mial"), "no field stored as mial",
            Index.on(User.class).equalTo("login"), "ignores case",
            Index.on(User.class).equalTo(User::credit).unique(), "@Decimal",
            Index.on(User.class).equalTo(User::score).typed(User::score, ValueType.STRING),
                "stored as LONG")
        .forEach(
            (index, advice) ->
                assertThatThrownBy(() -> Store.open("mem:", Schema.of(index)))
                    .isInstanceOf(MappingException.class)
                    .hasMessageContaining(advice));
    open();
  }

  static final class Billing {
    record User(@Id long id) {}
  }

  @Test
  void twoClassesShareAKindOnlyIfOneSaysSo() {
    open();

    assertThat(store.repository(Older.class).mapper().kind()).isEqualTo("User");
    assertThatThrownBy(() -> store.repository(Billing.User.class))
        .isInstanceOf(MappingException.class)
        .hasMessageContaining("@StoredAs");
  }

  static final class Service {
    @Inject Repository<User> users;
    @Inject Repository<Older> older;
  }

  @Test
  void guiceBindsRepositories() {
    Schema schema = Schema.of(Index.on(User.class).equalTo(User::team));
    // doc:start mapping-guice
    var injector = Guice.createInjector(new InMemoryModule(schema).repositories(Older.class));
    // doc:end
    store = injector.getInstance(Store.class);
    Service service = injector.getInstance(Service.class);

    service.users.put(User.of(1, "a"));

    assertThat(service.older.findById(1)).contains(new Older(1));
  }
}
