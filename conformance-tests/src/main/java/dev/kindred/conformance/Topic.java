package dev.kindred.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;

/**
 * One part of the contract: a class of {@link Rule} methods, listed in {@link Topics}. Each rule
 * gets a new instance and a namespace of its own on storage that the whole run shares. Indexes hold
 * in every namespace, so a kind that has any belongs to one topic.
 */
abstract class Topic {
  /**
   * For fresh storage: a schema change waits out the sum of these two times. That sum also bounds
   * each request to write, which a loaded machine can outlast, so such a write is sent again.
   */
  static final StoreOptions SHORT_LEASES =
      SharedStorage.OPTIONS
          .catalogLease(Duration.ofMillis(100), Duration.ofSeconds(1))
          .resendBlindWrites();

  private @Nullable SharedStorage shared;
  private @Nullable Resources resources;
  private String namespace = "";

  /** What this topic needs on the shared storage, which declares it before any rule runs. */
  Schema schema() {
    return Schema.of();
  }

  /** Every index that this topic's rules declare on {@link #freshStorage()}. */
  Schema freshStorageIndexes() {
    return Schema.of();
  }

  final void attach(SharedStorage shared, Resources resources) {
    this.shared = shared;
    this.resources = resources;
    this.namespace = shared.newNamespace();
    resources.add(() -> shared.inject(SharedStorage.NO_FAULTS));
  }

  private SharedStorage shared() {
    return requireNonNull(shared);
  }

  /** The store under test. Do not close it. */
  final Store store() {
    return shared().first().store();
  }

  /** A store on a second backend on the same storage, as in another process. Do not close it. */
  final Store other() {
    return shared().second().store();
  }

  /** The backend under {@link #store()}. Do not close it. */
  final Backend backend() {
    return shared().first().backend();
  }

  /** A new store on {@link #backend()} behind a decorator. */
  final Store decorated(UnaryOperator<Backend> decorator) {
    return open(
        decorator.apply(Storage.of(backend()).open()), shared().schema(), SharedStorage.OPTIONS);
  }

  /** A new store on {@link #backend()} with other options. */
  final Store withOptions(UnaryOperator<StoreOptions> options) {
    return open(
        Storage.of(backend()).open(), shared().schema(), options.apply(SharedStorage.OPTIONS));
  }

  /** A store on the shared storage whose requests suffer these faults, in place of earlier ones. */
  final Store faulty(Faults faults) {
    shared().inject(SharedStorage.NO_FAULTS);
    Store store = shared().faulty().store();
    store.delete(key("WarmUp", 1)); // connects and reads the catalog, so that neither meets a fault
    shared().inject(faults);
    return store;
  }

  /** Empty storage, for a rule that changes the catalog. It is slow to get on an emulator. */
  final Storage freshStorage() {
    return closeLater(shared().newStorage());
  }

  /** Opens a store that is closed, with its backend, when the rule ends. */
  final Store open(Backend backend, Schema schema, StoreOptions options) {
    return closeLater(Store.open(backend, schema, options));
  }

  final <T extends AutoCloseable> T closeLater(T resource) {
    return requireNonNull(resources).add(resource);
  }

  /** This rule's own namespace. Names that start with it and a dash are free too. */
  final String namespace() {
    return namespace;
  }

  final Key key(String kind, long id) {
    return Key.of(kind, id).inNamespace(namespace);
  }

  final Key key(String kind, String name) {
    return Key.of(kind, name).inNamespace(namespace);
  }

  final Key incomplete(String kind) {
    return Key.incomplete(kind).inNamespace(namespace);
  }

  final Query query(String kind) {
    return Query.of(kind).inNamespace(namespace);
  }

  /** A repository on {@link #store()}, in this rule's namespace. */
  final <T> Repository<T> repository(Class<T> type) {
    return store().repository(type).inNamespace(namespace);
  }

  /** Stores the entities. */
  final void given(Entity... entities) {
    store().putAll(List.of(entities));
  }

  /** The entity under a key, which must be there. */
  final Entity stored(Key key) {
    return store().get(key).orElseThrow(() -> new AssertionError(key + " is not stored"));
  }

  /** The version of the entity under a key, or {@link Version#ABSENT}. */
  final Version version(Key key) {
    return store().getVersioned(key).map(Versioned::version).orElse(Version.ABSENT);
  }

  /** The ids of a query's results, in order. */
  final List<Long> ids(Query query) {
    return ids(store().list(query));
  }

  /** Waits until a query gives just these ids, for what happens in the background. */
  final void awaitIds(Query query, Long... expected) {
    Backoff backoff = new Backoff(call());
    List<Long> found = ids(query);
    while (!found.equals(List.of(expected)) && backoff.pause()) {
      found = ids(query);
    }
    assertThat(found).as("the results once the time is up").containsExactly(expected);
  }

  static List<Long> ids(List<Entity> entities) {
    return entities.stream().map(entity -> entity.key().id()).toList();
  }

  static List<Key> keys(List<Entity> entities) {
    return entities.stream().map(Entity::key).toList();
  }

  /** Asserts that a call fails, and that no entity of the kind in this rule's namespace changes. */
  final AbstractThrowableAssert<?, ? extends Throwable> assertRefused(
      String kind, Class<? extends Throwable> error, ThrowingCallable call) {
    List<Versioned<Entity>> before = store().streamVersioned(query(kind)).toList();
    AbstractThrowableAssert<?, ? extends Throwable> thrown =
        assertThatThrownBy(call).isInstanceOf(error);
    assertThat(store().streamVersioned(query(kind)).toList())
        .as("what is stored after a refusal")
        .isEqualTo(before);
    return thrown;
  }

  /** An entity from alternating names and values; a null key makes it an embedded one. */
  static Entity entity(@Nullable Key key, @Nullable Object... namesAndValues) {
    Entity.Builder builder = key == null ? Entity.embedded() : Entity.builder(key);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      builder.set((String) requireNonNull(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return builder.build();
  }

  /** Entities numbered from 1. */
  static List<Entity> numbered(int count, LongFunction<Entity> entity) {
    return LongStream.rangeClosed(1, count).mapToObj(entity).toList();
  }

  /** A deadline for a call straight to a backend. */
  static Call call() {
    return Call.within(SharedStorage.OPTIONS.timeout());
  }

  /** Sends a write again for as long as the backend asks for that. */
  static Outcome.Status answered(Supplier<Outcome> write) {
    Backoff backoff = new Backoff(call());
    Outcome outcome = write.get();
    while (outcome.status() == Outcome.Status.NOT_APPLIED) {
      backoff.pauseAfter(outcome.cause());
      outcome = write.get();
    }
    return outcome.status();
  }

  /** Makes a call to a backend that is safe to repeat, again if the server throttles or fails. */
  static void retrying(Consumer<Call> request) {
    Call call = call();
    Reads.retry(call, () -> request.accept(call));
  }

  /** Runs a task on so many threads at once, giving each its number, and rethrows any failure. */
  static void inParallel(int threads, IntConsumer task) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    Phaser start = new Phaser(threads);
    try {
      CompletableFuture.allOf(
              IntStream.range(0, threads)
                  .mapToObj(
                      number ->
                          CompletableFuture.runAsync(
                              () -> {
                                start.arriveAndAwaitAdvance();
                                task.accept(number);
                              },
                              pool))
                  .toArray(CompletableFuture<?>[]::new))
          .get();
    } catch (ExecutionException e) {
      throw new AssertionError("A thread failed: " + e.getCause(), e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted", e);
    } finally {
      pool.shutdownNow();
    }
  }
}
