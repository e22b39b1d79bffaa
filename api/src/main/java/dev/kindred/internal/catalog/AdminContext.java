package dev.kindred.internal.catalog;

import dev.kindred.Admin;
import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.ConflictException;
import dev.kindred.DeadlineExceededException;
import dev.kindred.Index;
import dev.kindred.IndexNotReadyException;
import dev.kindred.KindRule;
import dev.kindred.Progress;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import dev.kindred.internal.core.Rules;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.State;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.RateLimiter;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Watchdog;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What the steps of one administrative call share: its deadline, and what all processes know. */
final class AdminContext {
  private static final System.Logger LOG = System.getLogger(Admin.class.getName());

  final Scope scope;
  final Backend backend;
  final BulkOptions options;
  final Supplier<Call> calls;
  private final Usage usage;

  /**
   * The latest revision of the catalog that every writer is known to use. Nobody can hold one older
   * than the first.
   */
  private volatile long settled = 1;

  AdminContext(Scope scope, BulkOptions options) {
    this.usage = scope.usage() == null ? new Usage() : scope.usage();
    this.scope = scope.metered(usage);
    this.backend = scope.backend();
    this.calls = this.scope.steps();
    this.options =
        options.cancelWhen(
            () -> scope.threads().isClosed() || (scope.timeout() != null && calls.get().expired()));
  }

  Catalog read() {
    return scope.lease().refresh(calls.get()).catalog();
  }

  Catalog update(UnaryOperator<Catalog> change) {
    return scope.lease().update(change, calls.get()).catalog();
  }

  /** Makes a change that nobody need wait for afterwards, such as declaring an index ready. */
  Catalog updateQuietly(UnaryOperator<Catalog> change) {
    Catalog after = update(change);
    settled = after.revision() == settled + 1 ? after.revision() : settled;
    return after;
  }

  /** Returns when no process reads or commits under a catalog older than this one. */
  void settle(Catalog catalog) {
    // A fence turns away stale writes only, and an expiry binds reads too.
    if (!isSettled(catalog)
        || (catalog.revision() > settled && !changingExpiries(catalog).isEmpty())) {
      Duration wait =
          catalog.fenced() ? catalog.lease() : catalog.lease().plus(catalog.commitTimeout());
      // A hundredth more, as the clocks of other machines may run slower.
      pause("waiting for every process to see the change", wait.plus(wait.dividedBy(100)));
      settled = catalog.revision();
    }
  }

  boolean isSettled(Catalog catalog) {
    return catalog.fenced() || catalog.revision() <= settled;
  }

  /** The expiries that are being added or dropped. */
  static List<KindRule> changingExpiries(Catalog catalog) {
    return Rules.of(catalog).entrySet().stream()
        .filter(
            rule -> rule.getKey().type() == KindRule.Type.EXPIRY && rule.getValue() != State.READY)
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * Runs a task under a name. If another process holds the name or takes it over, this waits a
   * moment and returns false.
   */
  boolean exclusively(String name, String definition, Consumer<RangeRunner> task) {
    try (RangeRunner runner = lock(name, definition)) {
      task.accept(runner);
      return true;
    } catch (ConflictException heldElsewhere) {
      pause("waiting for another process to finish " + name, options.checkpointInterval());
      return false;
    }
  }

  RangeRunner lock(String name, String definition) {
    return new Checkpoints(backend).lock(name, definition, options, usage);
  }

  private void pause(String reason, Duration time) {
    report(reason);
    if (!Pauses.sleep(time, options::isCancelled)) {
      throw stopped();
    }
  }

  static void log(String step) {
    LOG.log(System.Logger.Level.INFO, "Schema change: {0}", step);
  }

  void report(String step) {
    log(step);
    options
        .listener()
        .ifPresent(listener -> listener.accept(new Progress(step, 0, 0, OptionalLong.empty(), 0)));
  }

  /** The error for a change that was cancelled or ran out of time. */
  StoreException stopped() {
    return calls.get().expired()
        ? new DeadlineExceededException(null)
        : new StoreException("The schema change was cancelled. Call it again to resume.");
  }

  void prepare(Schema schema) {
    watched(
        call -> {
          backend.prepare(schema, call);
          return schema;
        });
  }

  /**
   * Runs a backend call whose time grows with the data, at the options' rate. It may take as long
   * as the view's own timeout allows, but only while the store still answers.
   */
  <T> T watched(Function<Call, T> work) {
    RateLimiter limiter = limiter();
    Call call =
        (scope.timeout() == null
                ? Call.within(Watchdog.UNBOUNDED, usage, scope.threads().helpers())
                : calls.get())
            .pacedBy(units -> pace(limiter, units));
    Supplier<T> retried = () -> Reads.retrying(calls.get(), () -> work.apply(call));
    return backend.traits().roundTrips() && scope.timeout() == null
        ? watchdog().run(retried)
        : retried.get();
  }

  private Watchdog watchdog() {
    return new Watchdog(
        scope.options().timeout(),
        () -> scope.lease().read(scope.call()),
        (delay, task) -> scope.threads().schedule(delay, () -> scope.threads().background(task)));
  }

  /** See {@link SystemKeys#unscanned}. */
  void recordUnscanned(Collection<String> kinds) {
    List<Mutation.Put> records =
        kinds.stream()
            .distinct()
            .map(
                kind ->
                    SystemRecords.builder(SystemKeys.unscanned(kind), 1).setUnindexed("kind", kind))
            .map(record -> Catalog.EMPTY.put(record.build()))
            .toList();
    new SystemRecords(backend).writeAll(records, Catalog.EMPTY, calls);
  }

  /** The kinds, in every namespace, that pass a test. It may read a whole table. */
  List<KindName> kinds(Predicate<KindName> wanted) {
    return watched(backend::kinds).stream().filter(wanted).toList();
  }

  /** A user's kind, in each namespace that may hold it. */
  List<KindName> kindsNamed(String name) {
    return kinds(
        kind -> kind.kind().equals(name) && !kind.namespace().equals(SystemKeys.NAMESPACE));
  }

  /** Throws unless a pass of a build has reached every entity, and none failed. */
  void requireBuilt(Object what, BulkResult pass) {
    requireComplete("The build of " + what, pass, ", or drop it");
  }

  /** Likewise for any pass. {@code orElse} names another way out than mending the entities. */
  void requireComplete(String work, BulkResult pass, String orElse) {
    if (pass.failed() > 0) {
      throw new IndexNotReadyException(
          work
              + " is "
              + pass
              + ". Change or delete those entities and call applySchema() again"
              + orElse
              + ".");
    } else if (!pass.finished()) {
      throw stopped();
    }
  }

  /** Waits for the turn of so many entities, and throws if the work has been cancelled. */
  void pace(RateLimiter limiter, int entities) {
    limiter.acquire(entities, options::isCancelled);
    if (options.isCancelled()) {
      throw stopped();
    }
  }

  RateLimiter limiter() {
    return new RateLimiter(backend.traits().rate(options), usage);
  }

  /**
   * The schema's rules but for tallies, which {@link TallyBuild} takes through steps of their own.
   */
  static List<KindRule> plainRules(Schema schema) {
    return schema.rules().stream().filter(rule -> rule.type() != KindRule.Type.TALLY).toList();
  }

  /** The catalog with those of the indexes that are in one state moved to another. */
  static Catalog move(Catalog catalog, Collection<Index> indexes, State from, State to) {
    return catalog.withEntries(
        catalog.entries().stream()
            .map(
                entry ->
                    entry.state() == from && isAmong(entry.index(), indexes)
                        ? new Catalog.Entry(entry.index(), to, entry.slot())
                        : entry)
            .toList());
  }

  /**
   * The catalog with those of the schema's guarded kinds and rules that it holds put into a state.
   */
  static Catalog moveKinds(Catalog catalog, Schema schema, State to) {
    Map<String, State> guarded = new HashMap<>(catalog.guarded());
    schema.guardedKinds().forEach(kind -> guarded.replace(kind, to));
    return Rules.move(catalog.withGuarded(guarded), plainRules(schema), to);
  }

  /** Whether any of the schema's guarded kinds and rules is in the catalog, and not ready. */
  static boolean hasUnreadyKinds(Catalog catalog, Schema schema) {
    return Stream.concat(
            schema.guardedKinds().stream().map(catalog.guarded()::get),
            plainRules(schema).stream().map(Rules.of(catalog)::get))
        .anyMatch(state -> state == State.BUILDING);
  }

  /** Those of the indexes that are in a state. */
  static List<Index> inState(Catalog catalog, Collection<Index> indexes, State state) {
    return indexes.stream()
        .filter(index -> catalog.entry(index).filter(entry -> entry.state() == state).isPresent())
        .toList();
  }

  static boolean isAmong(Index index, Collection<Index> indexes) {
    return indexes.stream().anyMatch(other -> other.id().equals(index.id()));
  }
}
