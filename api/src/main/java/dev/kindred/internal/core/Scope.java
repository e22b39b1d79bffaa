package dev.kindred.internal.core;

import dev.kindred.DeadlineExceededException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.StoreOptions;
import dev.kindred.Usage;
import dev.kindred.internal.mapping.MappedClasses;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.SystemKeys;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts of an open store, as one view of it sees them.
 *
 * @param timeout the bound on whole calls, or null to bound each step by the options' timeout
 * @param system whether the reserved namespace is allowed
 */
public record Scope(
    Backend backend,
    Schema schema,
    StoreOptions options,
    CatalogLease lease,
    StoreThreads threads,
    MappedClasses classes,
    @Nullable Duration timeout,
    @Nullable Usage usage,
    boolean system) {

  public static Scope open(
      Backend backend,
      Schema schema,
      StoreOptions options,
      CatalogLease lease,
      StoreThreads threads,
      MappedClasses classes) {
    return new Scope(backend, schema, options, lease, threads, classes, null, null, false);
  }

  public Scope withTimeout(Duration timeout) {
    return new Scope(backend, schema, options, lease, threads, classes, timeout, usage, system);
  }

  public Scope metered(Usage usage) {
    return new Scope(backend, schema, options, lease, threads, classes, timeout, usage, system);
  }

  public Scope asSystem() {
    return new Scope(backend, schema, options, lease, threads, classes, timeout, usage, true);
  }

  public void checkOpen() {
    if (threads.isClosed()) {
      throw StoreThreads.closedError();
    }
  }

  /** Starts a call of one step. */
  public Call call() {
    checkOpen();
    if (timeout != null && (timeout.isZero() || timeout.isNegative())) {
      throw new DeadlineExceededException(null);
    }
    return Call.within(timeout == null ? options.timeout() : timeout, usage, threads.helpers());
  }

  /** As {@link #call()}, for one lookup, which an embedded backend may answer without the clock. */
  public Call lookupCall() {
    return timeout == null && !backend.traits().roundTrips() && !threads.isClosed()
        ? Call.withinFirstUse(options.timeout(), usage)
        : call();
  }

  /** Starts a call of many steps, each of which asks the supplier for its deadline. */
  public Supplier<Call> steps() {
    if (timeout == null) {
      return this::call;
    }
    Call whole = call();
    return () -> whole;
  }

  /** Refuses a key that this view may not touch. */
  public Key admit(Key key) {
    admitNamespace(key.namespace());
    return key;
  }

  public void admitNamespace(String namespace) {
    if (!system && namespace.equals(SystemKeys.NAMESPACE)) {
      throw new InvalidInputException(
          "The namespace " + namespace + " is reserved for Kindred's own records");
    }
  }
}
