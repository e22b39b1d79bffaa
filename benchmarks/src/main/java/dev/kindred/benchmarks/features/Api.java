package dev.kindred.benchmarks.features;

import dev.kindred.AsyncStore;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.RepositoryOperations;
import dev.kindred.Store;
import dev.kindred.Transaction;
import dev.kindred.Versioned;
import dev.kindred.benchmarks.features.Notes.Draft;
import dev.kindred.benchmarks.features.Notes.Note;
import dev.kindred.spring.KindredRepository;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The calls that the cases make, through one interface.
 *
 * @param revise reads a draft, and saves it changed unless another writer has been there
 * @param raise reads a note and writes it changed, in a transaction
 */
record Api(
    String name,
    LongFunction<Object> get,
    Function<Note, Object> put,
    Function<Patch, Boolean> patch,
    LongFunction<Object> revise,
    LongFunction<Object> raise,
    BiFunction<Query, Integer, Page<?>> page,
    Function<Query, Long> count) {

  interface NoteRepository extends KindredRepository<Note, Long> {}

  interface DraftRepository extends KindredRepository<Draft, Long> {}

  /** A service with tenants takes a view for each request, so each call asks for its store. */
  static Api entities(Supplier<Store> store) {
    return new Api(
        "entities",
        id -> store.get().get(Key.of("Note", id)).orElseThrow(),
        note -> store.get().put(note.toEntity()),
        patch -> store.get().patch(patch),
        id -> {
          Versioned<Entity> draft = store.get().getVersioned(Key.of("Draft", id)).orElseThrow();
          store.get().putIfUnchanged(raised(draft.value()), draft.version());
          return draft;
        },
        id -> store.get().transactAndGet(tx -> raise(tx, id)),
        (query, size) -> store.get().page(query, size),
        query -> store.get().count(query));
  }

  static Api records(Supplier<Store> store) {
    Supplier<Repository<Note>> notes = () -> store.get().repository(Note.class);
    return new Api(
        "records",
        id -> notes.get().findById(id).orElseThrow(),
        note -> notes.get().put(note),
        patch -> notes.get().patch(patch),
        id -> {
          Repository<Draft> drafts = store.get().repository(Draft.class);
          return drafts.save(drafts.findById(id).orElseThrow().raised());
        },
        id ->
            store
                .get()
                .transactAndGet(
                    tx -> {
                      RepositoryOperations<Note> inside = notes.get().in(tx);
                      return inside.put(inside.findById(id).orElseThrow().raised());
                    }),
        (query, size) -> notes.get().page(query, size),
        query -> notes.get().count(query));
  }

  /** Awaits each call before the next, which is the worst case. */
  static Api async(Supplier<Store> store) {
    Supplier<AsyncStore> async = () -> store.get().async();
    return new Api(
        "async",
        id -> async.get().get(Key.of("Note", id)).join().orElseThrow(),
        note -> async.get().put(note.toEntity()).join(),
        patch -> async.get().patch(patch).join(),
        id -> {
          Versioned<Entity> draft =
              async.get().getVersioned(Key.of("Draft", id)).join().orElseThrow();
          async.get().putIfUnchanged(raised(draft.value()), draft.version()).join();
          return draft;
        },
        id -> async.get().transactAndGet(tx -> raise(tx, id)).join(),
        (query, size) -> async.get().page(query, size).join(),
        query -> async.get().count(query).join());
  }

  static Api spring(ApplicationContext context) {
    NoteRepository notes = context.getBean(NoteRepository.class);
    DraftRepository drafts = context.getBean(DraftRepository.class);
    TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
    return new Api(
        "Spring",
        id -> notes.findById(id).orElseThrow(),
        notes::save,
        notes::patch,
        id -> drafts.save(drafts.findById(id).orElseThrow().raised()),
        id -> transaction.execute(status -> notes.save(notes.findById(id).orElseThrow().raised())),
        (query, size) -> notes.page(query, size, null),
        notes::count);
  }

  private static Key raise(Transaction tx, long id) {
    return tx.put(raised(tx.get(Key.of("Note", id)).orElseThrow()));
  }

  private static Entity raised(Entity entity) {
    return entity.toBuilder().set("rank", entity.getLong("rank") + 1).build();
  }
}
