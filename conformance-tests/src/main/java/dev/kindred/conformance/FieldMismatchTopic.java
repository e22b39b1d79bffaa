package dev.kindred.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.kindred.Entity;
import dev.kindred.Extra;
import dev.kindred.FieldMismatchException;
import dev.kindred.FieldMismatchException.Mismatch;
import dev.kindred.Id;
import dev.kindred.Key;
import dev.kindred.Repository;
import dev.kindred.Store;
import dev.kindred.StoredAs;
import dev.kindred.Unindexed;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.support.Reads;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Classes and stored entities that differ, as they do while old and new code run side by side. */
final class FieldMismatchTopic extends Topic {
  record Member(@Id long id, String name, int visits, List<String> tags) {}

  record OldHome(String city) {}

  record NewHome(String city, String zip) {}

  @StoredAs("Member")
  record Old(@Id long id, String name, OldHome home) {}

  @StoredAs("Member")
  record New(@Id long id, @Unindexed String email, NewHome home) {}

  @StoredAs("Member")
  record Carrier(@Id long id, String name, @Extra Entity extra) {}

  private <T> Repository<T> of(Store store, Class<T> type) {
    return store.repository(type).inNamespace(namespace());
  }

  @Rule
  void anExtraPropertyIsIgnoredAndAMissingOneGetsItsDefault() {
    given(entity(key("Member", 1), "name", "Ann", "unknown", true));

    assertThat(repository(Member.class).get(key("Member", 1)))
        .contains(new Member(1, "Ann", 0, List.of()));
  }

  @Rule
  void strictModeReportsBothWithEveryResult() {
    given(
        entity(key("Member", 1), "name", "Ann", "tags", List.of("a"), "unknown", true),
        entity(key("Member", 2), "name", "Bo", "tags", List.of(), "visits", 2));
    Repository<Member> members = repository(Member.class);

    FieldMismatchException error =
        catchThrowableOfType(
            FieldMismatchException.class, () -> members.strict().list(members.query()));

    assertThat(error.mismatches())
        .extracting(Mismatch::key, Mismatch::property)
        .containsExactly(tuple(key("Member", 1), "visits"), tuple(key("Member", 1), "unknown"));
    assertThat(error.results(Member.class))
        .containsExactly(new Member(1, "Ann", 0, List.of("a")), new Member(2, "Bo", 2, List.of()));
  }

  @Rule
  void aWrongTypeFailsInEitherModeAndPagingCanGoOn() {
    given(
        entity(key("Member", 1), "name", "Ann", "visits", "secret"),
        entity(key("Member", 2), "name", "Bo"));
    Repository<Member> members = repository(Member.class);

    FieldMismatchException error =
        catchThrowableOfType(FieldMismatchException.class, () -> members.page(members.query(), 1));

    assertThat(error).hasMessageContaining("visits").hasMessageNotContaining("secret");
    assertThat(error.results(Member.class)).containsExactly(new Member(1, "Ann", 0, List.of()));
    assertThat(members.page(members.query(), 1, error.next().orElseThrow()).items())
        .extracting(Member::name)
        .containsExactly("Bo");
  }

  @Rule
  void twoVersionsOfAClassLoseNoneOfEachOthersFields() {
    Repository<Old> old = repository(Old.class);
    Repository<New> current = of(other(), New.class);
    Key key = old.put(new Old(1, "Ann", new OldHome("Oslo")));

    current.update(
        key, member -> new New(1, "a@example.com", new NewHome(member.home().city(), "0150")));
    old.put(new Old(1, "Anne", new OldHome("Bergen")));
    old.putAll(
        List.of(
            new Old(1, "lost", new OldHome("lost")), new Old(1, "Anna", new OldHome("Bergen"))));
    old.putIfUnchanged(new Old(1, "Annie", new OldHome("Bergen")), version(key));
    store().transact(tx -> old.in(tx).putAll(List.of(new Old(1, "Annie", new OldHome("Voss")))));

    assertThat(current.get(key)).contains(new New(1, "a@example.com", new NewHome("Voss", "0150")));
    assertThat(old.get(key)).contains(new Old(1, "Annie", new OldHome("Voss")));
    assertThat(stored(key).isUnindexed("email")).isTrue();
    old.replace(new Old(1, "Ann", new OldHome("Oslo")));
    assertThat(stored(key).names()).containsExactly("home", "name");
  }

  @Rule
  void aBatchKeepsWhatIsWrittenBetweenItsReadAndItsWrite() {
    Key key = key("Member", 1);
    AtomicBoolean raced = new AtomicBoolean();
    Store racing =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                    Lookup answer = super.lookup(keys, consistency, call);
                    if (keys.contains(key) && !raced.getAndSet(true)) {
                      other().put(entity(key, "email", "a@example.com"));
                    }
                    return answer;
                  }
                });

    of(racing, Old.class)
        .putAll(
            List.of(new Old(1, "Ann", new OldHome("Oslo")), new Old(2, "Bo", new OldHome("Oslo"))));

    assertThat(stored(key).names()).containsExactly("email", "home", "name");
    assertThat(stored(key("Member", 2)).getString("name")).isEqualTo("Bo");
  }

  @Rule
  void aPutReadsOnlyWhenItMust() {
    Key key = key("Member", 1);
    given(entity(key, "name", "Ann", "email", "a@example.com"));
    AtomicInteger reads = new AtomicInteger();
    Store counting =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                    // A request that the server fails or defers is no second read.
                    Lookup answer = Lookup.of(Reads.lookup(backend, keys, consistency, call));
                    reads.addAndGet(
                        (int) keys.stream().filter(read -> read.kind().equals("Member")).count());
                    return answer;
                  }
                });
    Repository<Member> members = of(counting, Member.class);
    Carrier loaded = repository(Carrier.class).get(key).orElseThrow();

    of(counting, Carrier.class).put(new Carrier(1, "Anne", loaded.extra()));
    members.put(new Member(0, "new id", 0, List.of()));
    assertThat(reads).hasValue(0);
    counting.transact(tx -> members.in(tx).put(members.in(tx).get(key).orElseThrow()));
    assertThat(reads).hasValue(1);
    assertThat(stored(key).getString("email")).isEqualTo("a@example.com");
  }
}
