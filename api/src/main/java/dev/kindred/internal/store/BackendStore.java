package dev.kindred.internal.store;

import dev.kindred.Admin;
import dev.kindred.AsyncStore;
import dev.kindred.BulkOptions;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.QueryPlan;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Transaction;
import dev.kindred.TransactionOptions;
import dev.kindred.Usage;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.async.AsyncCalls;
import dev.kindred.internal.async.PooledStore;
import dev.kindred.internal.async.SharedLookups;
import dev.kindred.internal.catalog.StoreAdmin;
import dev.kindred.internal.core.Engine;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.mapping.StoreRepository;
import dev.kindred.internal.query.Aggregates;
import dev.kindred.internal.query.QueryRun;
import dev.kindred.internal.telemetry.Observed;
import dev.kindred.internal.write.Batch;
import dev.kindred.internal.write.Patches;
import dev.kindred.internal.write.TransactionRun;
import dev.kindred.internal.write.Writes;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Consistency;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Store} over a backend: each verb handed to the part that does it. */
public final class BackendStore implements Engine {
  private final Scope scope;
  private final AsyncCalls calls;

  private final Patches patches;

  private BackendStore(Scope scope, AsyncCalls calls, Patches patches) {
    this.scope = scope;
    this.calls = calls;
    this.patches = patches;
  }

  private BackendStore view(Scope other) {
    return new BackendStore(other, calls, patches);
  }

  public static Store open(Backend backend, Schema schema, StoreOptions options) {
    Scope scope = Scope.open(backend, schema, options);
    return new BackendStore(
        scope, new AsyncCalls(scope.threads(), options.timeout()), new Patches());
  }

  @Override
  public Scope scope() {
    return scope;
  }

  @Override
  public void applySchema() {
    admin().applySchema(BulkOptions.defaults());
  }

  @Override
  public Admin admin() {
    return new StoreAdmin(scope);
  }

  @Override
  public Schema schema() {
    return scope.schema();
  }

  @Override
  public Optional<Entity> get(Key key) {
    Versioned<Entity> found = lookup(key, scope.consistency());
    return found == null ? Optional.empty() : Optional.of(found.value());
  }

  @Override
  public Optional<Versioned<Entity>> getVersioned(Key key) {
    return Optional.ofNullable(lookup(key, Consistency.STRONG));
  }

  @Override
  public @Nullable Versioned<Entity> lookup(Key key, Consistency consistency) {
    return Observed.call(scope, "get", key, view -> Gets.one(view, key, consistency));
  }

  @Override
  public Map<Key, Entity> getAll(Collection<Key> keys) {
    return Observed.call(
        scope, "getAll", keys, view -> Gets.all(view, keys, scope.consistency(), Versioned::value));
  }

  @Override
  public Map<Key, Versioned<Entity>> lookupAll(Collection<Key> keys, Consistency consistency) {
    return Observed.call(
        scope, "getAll", keys, view -> Gets.all(view, keys, consistency, found -> found));
  }

  @Override
  public Key put(Entity entity) {
    return writeOne("put", entity, Write::put);
  }

  @Override
  public Key insert(Entity entity) {
    return writeOne("insert", entity, Write::insert);
  }

  @Override
  public boolean patch(Patch patch) {
    return patch(patch, null);
  }

  @Override
  public boolean patch(Patch patch, @Nullable Consumer<Entity> check) {
    return Observed.call(
        scope, "patch", patch.key(), view -> patches.apply(view.forWriting(), patch, check));
  }

  @Override
  public void delete(Key key) {
    writeOne("delete", key, Write::delete);
  }

  @Override
  public void putIfUnchanged(Entity entity, Version version) {
    writeOne("putIfUnchanged", entity, each -> Write.put(each).ifUnchanged(version));
  }

  @Override
  public void deleteIfUnchanged(Key key, Version version) {
    writeOne("deleteIfUnchanged", key, each -> Write.delete(each).ifUnchanged(version));
  }

  private <S> Key writeOne(String verb, S subject, Function<S, Write> write) {
    return Observed.call(
        scope, verb, subject, view -> Writes.one(view.forWriting(), write.apply(subject)));
  }

  @Override
  public List<Key> putAll(Collection<Entity> entities) {
    return writeAll("putAll", entities, Write::put);
  }

  @Override
  public void deleteAll(Collection<Key> keys) {
    writeAll("deleteAll", keys, Write::delete);
  }

  private <S> List<Key> writeAll(String verb, Collection<S> subjects, Function<S, Write> write) {
    return Observed.call(
        scope,
        verb,
        subjects,
        view ->
            Batch.keysOrThrow(
                Batch.write(view.forWriting(), subjects.stream().map(write).toList())));
  }

  @Override
  public List<WriteResult> write(Collection<Write> writes) {
    return Observed.call(scope, "write", writes, view -> Batch.write(view.forWriting(), writes));
  }

  @Override
  public List<Entity> list(Query query) {
    return Observed.call(scope, "list", query, view -> QueryRun.of(view, query).stream().toList());
  }

  @Override
  public long count(Query query) {
    return Observed.call(scope, "count", query, view -> new Aggregates(view, query).count());
  }

  @Override
  public Page<Entity> page(Query query, int size) {
    return page(query, size, null);
  }

  @Override
  public Page<Entity> page(Query query, int size, @Nullable Cursor cursor) {
    return Observed.call(scope, "page", query, view -> QueryRun.of(view, query).page(size, cursor));
  }

  @Override
  public Stream<Entity> stream(Query query) {
    return Observed.stream(scope, query, view -> QueryRun.of(view, query).stream());
  }

  @Override
  public Stream<Versioned<Entity>> streamVersioned(Query query) {
    return Observed.stream(scope, query, view -> QueryRun.of(view, query).streamVersioned());
  }

  @Override
  public Number sum(Query query, String property) {
    return Observed.call(
        scope, "sum", query, view -> new Aggregates(view, query).sum(property).total());
  }

  @Override
  public OptionalDouble average(Query query, String property) {
    return Observed.call(
        scope, "average", query, view -> new Aggregates(view, query).sum(property).average());
  }

  @Override
  public QueryPlan explain(Query query) {
    return new Aggregates(scope, query).explain();
  }

  @Override
  public <T extends @Nullable Object> T transactAndGet(
      TransactionOptions options, Function<Transaction, T> body) {
    return Observed.call(
        scope,
        "transact",
        null,
        view -> new TransactionRun<>(view.forWriting(), options, body).run());
  }

  @Override
  public Key allocateId(Key incomplete) {
    if (scope.admit(incomplete).isComplete()) {
      throw new InvalidInputException("The key " + incomplete + " is complete already");
    }
    return Observed.call(
        scope,
        "allocateId",
        incomplete,
        view -> {
          view.checkOpen();
          return view.admit(incomplete).withId(view.backend().traits().nextId());
        });
  }

  @Override
  public <T> Repository<T> repository(Class<T> type) {
    return new StoreRepository<>(this, scope.mapper(type));
  }

  @Override
  public AsyncStore async() {
    return new PooledStore(this);
  }

  @Override
  public Supplier<Engine> stages() {
    Duration timeout = scope.timeout();
    if (timeout == null) {
      return () -> this;
    }
    long start = System.nanoTime();
    return () ->
        withTimeout(timeout.isNegative() ? timeout : timeout.minusNanos(System.nanoTime() - start));
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> submit(Function<Engine, T> work) {
    Supplier<Engine> stages = view(scope.handedOver()).stages();
    return calls.submit(() -> work.apply(stages.get()), scope.timeout(), this::propagate);
  }

  @Override
  public <T> CompletableFuture<T> lookupAsync(
      Supplier<Key> key, Consistency least, Function<Optional<Versioned<Entity>>, T> finish) {
    Consistency consistency = least == Consistency.STRONG ? least : scope.consistency();
    if (!(scope.backend() instanceof SharedLookups shared)) {
      return submit(view -> finish.apply(Optional.ofNullable(view.lookup(key.get(), consistency))));
    }
    return calls.follow(
        () -> {
          Key wanted = scope.admit(key.get().requireComplete());
          return Observed.future(
              scope, "get", wanted, view -> shared.lookupAsync(wanted, consistency, view.call()));
        },
        finish,
        scope.timeout(),
        this::propagate);
  }

  private Runnable propagate(Runnable task) {
    return scope.options().telemetry().map(telemetry -> telemetry.propagate(task)).orElse(task);
  }

  @Override
  public Engine withTimeout(Duration timeout) {
    return view(scope.withTimeout(timeout));
  }

  @Override
  public Store metered(Usage usage) {
    return view(scope.metered(usage));
  }

  @Override
  public Store inNamespace(String namespace) {
    return view(scope.inNamespace(namespace));
  }

  @Override
  public Optional<String> namespace() {
    return Optional.ofNullable(scope.tenant());
  }

  @Override
  public Store eventual() {
    return view(scope.eventual());
  }

  @Override
  public Store outsideTransactions() {
    return view(scope.outsideTransactions());
  }

  @Override
  public void ping() {
    Observed.call(scope, "ping", null, view -> view.lease().read(view.call()));
  }

  @Override
  public Store system() {
    return view(scope.asSystem());
  }

  @Override
  public Clock clock() {
    return scope.options().clock();
  }

  @Override
  public void close() {
    calls.drain();
    scope.threads().close(scope.backend()::close);
  }
}
