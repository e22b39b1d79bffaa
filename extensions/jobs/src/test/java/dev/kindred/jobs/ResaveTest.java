package dev.kindred.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BulkResult;
import dev.kindred.DuplicateValueException;
import dev.kindred.FormerNames;
import dev.kindred.Id;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.InvalidQueryException;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoredAs;
import dev.kindred.Unindexed;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Jobs on mapped classes, and on all namespaces. */
class ResaveTest {
  enum Plan {
    FREE,
    PAID
  }

  @StoredAs("User")
  record OldUser(@Id long id, String email, String nickname) {}

  // doc:start mapping-renamed
  record User(@Id long id, @FormerNames("email") String mail, Plan plan) {
    User {
      plan = plan == null ? Plan.FREE : plan; // a new field, with a default
    }
  }

  // doc:end

  private static final Schema SCHEMA =
      Schema.of(
          Index.on(User.class).equalTo(User::mail).unique(),
          Index.on(User.class).equalTo(User::plan));

  @AutoClose private final Store store = Store.open("mem:", SCHEMA);
  private final Jobs jobs = Jobs.on(store);
  private final Repository<User> users = store.repository(User.class);

  private void givenOld(String namespace, long id, String email) {
    store.put(
        Mapper.of(OldUser.class).inNamespace(namespace).toEntity(new OldUser(id, email, "n")));
  }

  @Test
  void aResaveReachesEveryNamespaceAndLetsQueriesRun() {
    givenOld("", 1, "ann@example.com");
    givenOld("acme", 2, "bob@example.com");
    Query free = users.query().eq(User::plan, Plan.FREE);
    assertThatThrownBy(() -> users.list(free)).hasMessageContaining("Job.resave(User.class)");
    assertThatThrownBy(() -> jobs.run(Job.delete("free", free)))
        .isInstanceOf(IndexNotReadyException.class);

    assertThatThrownBy(() -> Jobs.on(store.inNamespace("acme")).run(Job.resave(User.class)))
        .hasMessageContaining("whole store");

    // doc:start mapping-resave
    BulkResult result = Jobs.on(store).run(Job.resave(User.class)).requireComplete();
    // doc:end

    assertThat(result.count("rewritten")).isEqualTo(2);
    assertThat(users.count(free)).isOne();
    assertThat(users.inNamespace("acme").findUnique(User::mail, "bob@example.com")).isPresent();
    assertThat(store.get(Key.of("User", 1)).orElseThrow().names())
        .containsExactly("mail", "nickname", "plan");
    assertThatThrownBy(() -> users.put(new User(3, "ann@example.com", Plan.PAID)))
        .isInstanceOf(DuplicateValueException.class);
    assertThat(jobs.run(Job.resave(User.class)).count("rewritten")).isZero();
  }

  @Test
  void aResaveThatLeavesAnEntityBehindKeepsTheRefusal() {
    givenOld("", 1, "same@example.com");
    givenOld("", 2, "same@example.com");

    assertThat(jobs.run(Job.resave(User.class)).failed()).isOne();

    assertThatThrownBy(() -> users.findUnique(User::mail, "same@example.com"))
        .isInstanceOf(IndexNotReadyException.class);
  }

  @Test
  void aRepositorysQueryRunsInOneNamespaceOrInAll() {
    for (String namespace : List.of("", "a", "b")) {
      users
          .inNamespace(namespace)
          .putAll(List.of(new User(1, "x", Plan.FREE), new User(2, "y", Plan.PAID)));
    }
    Job paid = Job.delete("paid", users.query().eq(User::plan, Plan.PAID));

    assertThat(jobs.run(paid).count("deleted")).isOne();
    assertThat(jobs.run(paid.inAllNamespaces()).count("deleted")).isEqualTo(2);

    assertThat(users.inNamespace("b").list(users.query())).extracting(User::id).containsExactly(1L);
    for (Job bound : List.of(Job.wipe("w", "a"), Job.delete("d", users.inNamespace("a").query()))) {
      assertThatThrownBy(() -> jobs.run(bound.inAllNamespaces()))
          .isInstanceOf(InvalidInputException.class);
    }
  }

  record Session(@Id long id, LocalDate day, @Unindexed Instant until) {}

  @Test
  void expiryRefusesAFieldThatIsNoTimestamp() {
    Repository<Session> sessions = store.repository(Session.class);
    sessions.put(new Session(1, LocalDate.EPOCH, Instant.EPOCH));
    Instant cutoff = Instant.EPOCH.plusSeconds(1);

    for (Query query : List.of(sessions.query(), Query.of("Session"))) {
      assertThatThrownBy(() -> jobs.run(Job.expire("old", query, "day", cutoff)))
          .isInstanceOf(InvalidQueryException.class)
          .hasMessageContaining("not as a timestamp");
    }
    assertThatThrownBy(() -> jobs.run(Job.expire("old", sessions.query(), "untill", cutoff)))
        .hasMessageContaining("untill");
    assertThat(jobs.run(Job.expire("old", sessions.query(), "until", cutoff)).count("deleted"))
        .isOne();
  }
}
