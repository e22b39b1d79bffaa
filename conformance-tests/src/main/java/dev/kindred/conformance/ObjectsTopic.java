package dev.kindred.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.BatchException;
import dev.kindred.BeforeSave;
import dev.kindred.ConflictException;
import dev.kindred.Created;
import dev.kindred.Decimal;
import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.FormerNames;
import dev.kindred.Id;
import dev.kindred.IgnoreCase;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Parent;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.RepositoryOperations;
import dev.kindred.Revision;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.Updated;
import dev.kindred.WriteResult;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;

/** What repositories add to entities: typed names, revisions, stamps, amounts and renames. */
final class ObjectsTopic extends Topic {
  enum Status {
    OPEN,
    CLOSED
  }

  // doc:start mapped-ticket
  record Ticket(@Id @Nullable Long id, Status status, @Revision @Nullable String revision) {
    Ticket close() {
      return new Ticket(id, Status.CLOSED, revision);
    }
  }

  static final Index BY_STATUS = Index.on(Ticket.class).equalTo(Ticket::status);

  // doc:end

  // doc:start mapped-patron
  record Patron(@Id long id, @IgnoreCase String email, @Decimal(scale = 2) BigDecimal balance) {}

  static final Schema PATRONS =
      Schema.of(
          Index.on(Patron.class).equalTo(Patron::email).unique(),
          Index.on(Patron.class).desc(Patron::balance));

  // doc:end

  static final class Note {
    @Id long id;
    @Created @Nullable Instant created;
    @Updated @Nullable Instant updated;
  }

  static final class Page {
    @Id long id;
    @Revision @Nullable String revision;
  }

  record Slug(@Id long id, String text) {
    @BeforeSave
    Slug lower() {
      return new Slug(id, text.toLowerCase(Locale.ROOT));
    }
  }

  record Renamed(@Id long id, @FormerNames("email") String mail) {}

  private static final Schema RENAMED = Schema.of(Index.on("Renamed").equalTo("mail"));

  @Override
  Schema schema() {
    return Schema.of(BY_STATUS, PATRONS);
  }

  @Override
  Schema freshStorageIndexes() {
    return RENAMED;
  }

  @Rule
  void aSavedObjectHasItsIdAndTheRevisionThatEveryReadGives() {
    Repository<Ticket> tickets = repository(Ticket.class);

    // doc:start mapping-save
    Ticket saved = tickets.save(new Ticket(null, Status.OPEN, null)); // with its id and revision
    List<Ticket> open = tickets.list(tickets.query().eq(Ticket::status, Status.OPEN));
    Ticket closed = tickets.save(saved.close());
    // doc:end

    assertThat(open).containsExactly(saved);
    assertThat(tickets.findById(requireNonNull(saved.id()))).contains(closed);
    assertThat(tickets.existsById(saved.id())).isTrue();
    assertThat(tickets.async().exists(tickets.key(1)).join()).isFalse();
    assertThat(store().count(tickets.query().eq("status", Status.CLOSED))).isOne();
  }

  @Rule
  void aStaleRevisionIsAConflictOnEveryPath() {
    Repository<Ticket> tickets = repository(Ticket.class);
    Ticket stale = tickets.save(new Ticket(1L, Status.OPEN, null));
    Ticket same = tickets.save(stale);

    List.<ThrowingCallable>of(
            () -> tickets.save(stale.close()),
            () -> tickets.replace(stale),
            () -> tickets.update(tickets.key(1), now -> stale),
            () -> tickets.put(new Ticket(1L, Status.CLOSED, null)),
            () -> tickets.put(new Ticket(2L, Status.OPEN, same.revision())),
            () -> store().transact(tx -> tickets.in(tx).put(stale)),
            () -> putAndThen(stale, tx -> tx.delete(tickets.key(1))),
            () -> putAndThen(stale, tx -> tx.putAll(List.of(entity(tickets.key(1))))))
        .forEach(write -> assertRefused("Ticket", ConflictException.class, write));
    assertThatThrownBy(() -> tickets.putAll(List.of(stale, new Ticket(3L, Status.OPEN, null))))
        .isInstanceOfSatisfying(
            BatchException.class,
            e ->
                assertThat(e.results())
                    .extracting(WriteResult::applied)
                    .containsExactly(false, true));

    other().put(stored(tickets.key(1)).toBuilder().set("status", "CLOSED").build());
    assertRefused("Ticket", ConflictException.class, () -> tickets.save(same));
  }

  private void putAndThen(Ticket ticket, Consumer<Transaction> next) {
    store()
        .transact(
            tx -> {
              repository(Ticket.class).in(tx).put(ticket);
              next.accept(tx);
            });
  }

  @Rule
  void aMutableObjectLearnsItsRevisionButNotFromAnAttemptThatMayRunAgain() {
    Repository<Page> pages = repository(Page.class);
    Page page = new Page();
    assertThat(pages.save(page)).isSameAs(page);
    pages.put(page);

    Page after =
        withOptions(StoreOptions::runTransactionsTwice)
            .transactAndGet(tx -> pages.in(tx).save(page));

    assertThat(pages.findById(page.id).orElseThrow().revision)
        .isEqualTo(after.revision)
        .isNotEqualTo(page.revision);
  }

  private Repository<Note> notesAt(Instant now) {
    return withOptions(options -> options.clock(Clock.fixed(now, ZoneOffset.UTC)))
        .repository(Note.class)
        .inNamespace(namespace());
  }

  @Rule
  void stampsComeFromTheClockAndTheFirstIsKept() {
    Instant first = Instant.ofEpochSecond(1_000);
    Instant second = Instant.ofEpochSecond(2_000);
    Note note = notesAt(first).save(new Note());
    Note rebuilt = new Note();
    rebuilt.id = note.id;

    notesAt(second).put(rebuilt);

    assertThat(note).extracting("created", "updated").containsExactly(first, first);
    for (Note each : List.of(rebuilt, repository(Note.class).findById(note.id).orElseThrow())) {
      assertThat(each).extracting("created", "updated").containsExactly(first, second);
    }
  }

  @Rule
  void textIgnoresCaseAndAmountsCompareByValue() {
    Repository<Patron> patrons = repository(Patron.class);
    Patron ann = patrons.save(new Patron(1, "Ann@Example.com", new BigDecimal("9.5")));
    Patron bob = patrons.save(new Patron(2, "bob@example.com", new BigDecimal("10.00")));

    // doc:start mapping-find-unique
    Optional<Patron> found = patrons.findUnique(Patron::email, "ann@EXAMPLE.com");
    Number total = patrons.sum(patrons.query(), Patron::balance); // a BigDecimal
    // doc:end

    assertThat(found.orElseThrow().email()).isEqualTo("Ann@Example.com");
    assertThat(total).isEqualTo(new BigDecimal("19.50"));
    assertThat(patrons.findUnique(Patron::email, "eve@example.com")).isEmpty();
    assertThat(patrons.list(patrons.query().orderByDesc(Patron::balance)))
        .containsExactly(bob, ann);
    assertThat(patrons.list(patrons.query().eq(Patron::balance, BigDecimal.TEN)))
        .containsExactly(bob);
    assertRefused(
        "Patron",
        DuplicateValueException.class,
        () -> patrons.put(new Patron(3, "BOB@example.com", BigDecimal.ONE)));
    assertThatThrownBy(() -> patrons.findUnique(Patron::balance, BigDecimal.TEN))
        .hasMessageContaining("unique()");
  }

  @Rule
  void aTransactionFindsByAUniqueValueAmongItsOwnWrites() {
    Repository<Patron> patrons = repository(Patron.class);
    patrons.putAll(List.of(patron(1, "ann"), patron(2, "bob")));

    store()
        .transact(
            tx -> {
              RepositoryOperations<Patron> own = patrons.in(tx);
              assertThat(own.findUnique(Patron::email, "ANN")).contains(patron(1, "ann"));
              own.put(patron(1, "eve"));
              assertThat(own.findUnique(Patron::email, "eve")).contains(patron(1, "eve"));
              assertThat(own.findUnique(Patron::email, "ann")).isEmpty();
              own.delete(own.key(2));
              assertThat(own.findUnique(Patron::email, "bob")).isEmpty();
              own.put(patron(3, "bob"));
              assertThat(own.inNamespace(namespace() + "-x").findUnique(Patron::email, "bob"))
                  .isEmpty();
              assertThat(tx.attempt()).isOne();
            });

    assertThat(patrons.list(patrons.query())).containsExactly(patron(1, "eve"), patron(3, "bob"));
  }

  @Rule
  void aTransactionRunsAgainIfAUniqueValueThatItFoundFreeIsTaken() {
    Repository<Patron> patrons = repository(Patron.class);
    // It goes on to write nothing, to take the value itself, or to overwrite the rival's object.
    List<BiConsumer<RepositoryOperations<Patron>, Patron>> uses =
        List.of(
            (own, rival) -> {},
            (own, rival) -> own.replace(patron(9, rival.email())),
            (own, rival) -> own.replace(patron(rival.id(), "other")));
    for (int i = 0; i < uses.size(); i++) {
      Patron rival = patron(i + 1, "wanted" + i);
      var use = uses.get(i);

      Optional<Patron> found =
          store()
              .transactAndGet(
                  tx -> {
                    Optional<Patron> holder =
                        patrons.in(tx).findUnique(Patron::email, rival.email());
                    if (holder.isEmpty()) {
                      other().put(patrons.mapper().toEntity(rival));
                      use.accept(patrons.in(tx), rival);
                    }
                    return holder;
                  });

      assertThat(found).contains(rival);
    }
    assertThat(ids(query("Patron"))).containsExactly(1L, 2L, 3L);
  }

  private static Patron patron(long id, String email) {
    return new Patron(id, email, new BigDecimal("0.00"));
  }

  @Rule
  void anUpdateReturnsWhatWasStored() {
    Repository<Slug> slugs = repository(Slug.class);

    assertThat(slugs.save(new Slug(1, "A"))).isEqualTo(new Slug(1, "a"));
    assertThat(slugs.update(slugs.key(1), slug -> new Slug(1, "B"))).contains(new Slug(1, "b"));
  }

  @Rule
  void anIdempotentTransactionReturnsItsRecordsAgain() {
    TransactionOptions once = TransactionOptions.defaults().idempotencyKey("open");
    Function<Transaction, List<Ticket>> open =
        tx -> List.of(tx.repository(Ticket.class).save(new Ticket(null, Status.OPEN, null)));

    List<Ticket> first = store().inNamespace(namespace()).transactAndGet(once, open);

    assertThat(other().inNamespace(namespace()).transactAndGet(once, open)).isEqualTo(first);
    assertThat(repository(Ticket.class).list(Query.of("Ticket"))).isEqualTo(first);
  }

  @Rule
  void aRenamedFieldIsQueriedOnlyOnceAnyProcessHasResavedIt() {
    Storage storage = freshStorage();
    Store store = open(storage.open(), RENAMED, SHORT_LEASES);
    store.applySchema();
    Entity old = entity(key("Renamed", 1), "email", "ann");
    store.put(old);
    Repository<Renamed> here = store.repository(Renamed.class).inNamespace(namespace());
    Query ann = here.query().eq(Renamed::mail, "ann");
    assertThatThrownBy(() -> here.list(ann)).isInstanceOf(IndexNotReadyException.class);

    Store elsewhere = open(storage.open(), RENAMED, SHORT_LEASES);
    elsewhere.put(here.mapper().resave(old));
    assertThatThrownBy(
            () -> elsewhere.inNamespace(namespace()).repository(Renamed.class).markResaved())
        .hasMessageContaining("every namespace");
    elsewhere.repository(Renamed.class).markResaved();

    assertThat(here.list(ann)).containsExactly(new Renamed(1, "ann"));
  }

  @Rule
  void aPutKeepsWhatOthersWroteSinceTheObjectWasLoaded() {
    Repository<Slug> slugs = repository(Slug.class);
    Key key = slugs.key(1);
    List<Runnable> glances =
        List.of(
            () -> {},
            () -> slugs.get(key),
            () -> slugs.delete(key),
            () -> slugs.put(new Slug(1, "own")));
    for (int i = 0; i < glances.size(); i++) {
      glances.get(i).run();
      other().put(entity(key, "text", "theirs", "unknown", i));

      slugs.put(new Slug(1, "mine"));

      assertThat(stored(key)).isEqualTo(entity(key, "text", "mine", "unknown", i));
    }
  }

  @Rule
  void putsInATransactionKeepUnknownPropertiesWhateverFollowsThem() {
    given(numbered(4, id -> entity(key("Slug", id), "unknown", id)).toArray(Entity[]::new));
    Repository<Slug> slugs = repository(Slug.class);

    store()
        .transact(
            tx -> {
              LongStream.rangeClosed(1, 3).forEach(id -> slugs.in(tx).put(new Slug(id, "put")));
              slugs.in(tx).replace(new Slug(2, "replaced"));
              tx.delete(key("Slug", 3));
              assertThat(tx.get(key("Slug", 1)).orElseThrow().has("unknown")).isTrue();
              if (tx.attempt() == 1) {
                other().put(entity(key("Slug", 1), "unknown", "newer"));
              }
              slugs.in(tx).put(new Slug(4, "last"));
            });

    assertThat(store().list(query("Slug")))
        .containsExactly(
            entity(key("Slug", 1), "text", "put", "unknown", "newer"),
            entity(key("Slug", 2), "text", "replaced"),
            entity(key("Slug", 4), "text", "last", "unknown", 4));
  }

  record Reply(@Id long id, @Parent Key ticket, String text) {}

  @Rule
  void aTenantsRepositoryTakesKeysWithoutItsNamespace() {
    Store tenant = store().inNamespace(namespace());
    Repository<Reply> replies = tenant.repository(Reply.class);
    Key ticket = Key.of("Ticket", 1);
    Key plain = ticket.child("Reply", 2);

    assertThat(replies.put(new Reply(2, ticket, "a"))).isEqualTo(plain.inNamespace(namespace()));
    assertThat(replies.patch(Patch.of(plain).set(Reply::text, "b"))).isTrue();
    tenant.transact(
        tx ->
            store()
                .repository(Reply.class)
                .in(tx)
                .update(plain, reply -> new Reply(2, ticket, reply.text() + "c")));

    assertThat(replies.getAll(List.of(plain)))
        .containsExactly(Map.entry(plain, new Reply(2, key("Ticket", 1), "bc")));
    assertThat(replies.count(replies.query().ancestor(ticket))).isOne();
    assertThatThrownBy(() -> replies.get(plain.inNamespace(namespace() + "-other")))
        .isInstanceOf(InvalidInputException.class);
  }
}
