package dev.kindred.internal.core;

import static java.util.Objects.requireNonNull;

import dev.kindred.DeadlineExceededException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.StoreOptions;
import dev.kindred.Usage;
import dev.kindred.Write;
import dev.kindred.internal.async.SharedLookups;
import dev.kindred.internal.mapping.ClassMapper;
import dev.kindred.internal.mapping.MappedClasses;
import dev.kindred.internal.write.Reclaimer;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.Copyable;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parts of an open store, as one view of it sees them. Immutable. */
public final class Scope {
  /** What all views of a store share. */
  private static final class Shared {
    final Schema schema;
    final StoreOptions options;
    final MappedClasses classes;
    final StoreThreads threads;
    final CatalogLease lease;
    final CursorSecrets secrets;
    final Reclaimer reclaimer = new Reclaimer();
    final ThreadLocal<Boolean> inBody = ThreadLocal.withInitial(() -> false);
    final List<Consumer<Entity>> watchers = new CopyOnWriteArrayList<>();

    /** The backend with all layers, and the one under the layer that hides expired entities. */
    final Backend backend;

    final RequiredFeatures stored;

    Shared(Backend given, Schema schema, StoreOptions options) {
      boolean remote = given.traits().roundTrips();
      Backend base = remote ? new StalledReads(given) : given;
      this.schema = schema;
      this.options = options;
      this.classes = new MappedClasses(schema, options.mapping());
      this.threads = new StoreThreads(options);
      this.lease = new CatalogLease(base, schema, options, threads);
      this.stored = new RequiredFeatures(base, lease);
      Backend live = new WithoutExpired(stored, lease, options.clock());
      this.backend = remote ? new SharedLookups(live, options.concurrentGets(), threads) : live;
      this.secrets = new CursorSecrets(backend, options, lease, threads);
    }
  }

  private static final class View extends Copyable<View> {
    @Nullable Duration timeout;
    @Nullable Usage usage;
    @Nullable String tenant;
    boolean system;
    boolean eventual;
    boolean expired;

    /**
     * Whether its calls count as made in a transaction's body; null if that depends on their
     * thread.
     */
    @Nullable Boolean inBody;
  }

  private final Shared shared;
  private final View view;

  private Scope(Shared shared, View view) {
    this.shared = shared;
    this.view = view;
  }

  /** The first view of a store. If it cannot be opened, the backend is closed. */
  public static Scope open(Backend backend, Schema schema, StoreOptions options) {
    try {
      return new Scope(new Shared(backend, schema, options), new View());
    } catch (RuntimeException e) {
      backend.close();
      throw e;
    }
  }

  private Scope with(Consumer<View> change) {
    return new Scope(shared, view.with(change));
  }

  public Scope withTimeout(Duration timeout) {
    return with(copy -> copy.timeout = timeout);
  }

  public Scope metered(Usage usage) {
    return with(copy -> copy.usage = usage);
  }

  public Scope asSystem() {
    return with(copy -> copy.system = true);
  }

  /** This view, seeing expired entities too until they have been deleted. */
  public Scope withExpired() {
    return with(copy -> copy.expired = true);
  }

  /** The store as it was opened, for work that outlives a call. */
  public Scope whole() {
    return new Scope(shared, new View());
  }

  public Scope eventual() {
    return with(copy -> copy.eventual = true);
  }

  public Scope inNamespace(String namespace) {
    if (Text.checkNamespace(namespace).equals(SystemKeys.NAMESPACE)) {
      throw reserved();
    }
    admitNamespace(namespace);
    return with(copy -> copy.tenant = namespace);
  }

  /** This view without its tenant, for work on the schema, which is the whole store's. */
  public Scope inEveryNamespace() {
    return with(copy -> copy.tenant = null);
  }

  public Scope outsideTransactions() {
    return with(copy -> copy.inBody = false);
  }

  /**
   * This view for work that goes to another thread. If it starts inside a transaction's body, it
   * still counts as inside, so it may not write.
   */
  public Scope handedOver() {
    return isInBody() ? with(copy -> copy.inBody = true) : this;
  }

  public Backend backend() {
    return view.expired ? shared.stored : shared.backend;
  }

  public boolean seesExpired() {
    return view.expired;
  }

  public Reclaimer reclaimer() {
    return shared.reclaimer;
  }

  public Schema schema() {
    return shared.schema;
  }

  public StoreOptions options() {
    return shared.options;
  }

  /** The time by the store's clock. */
  public Instant now() {
    return options().clock().instant();
  }

  public CatalogLease lease() {
    return shared.lease;
  }

  public StoreThreads threads() {
    return shared.threads;
  }

  public CursorSecrets secrets() {
    return shared.secrets;
  }

  public MappedClasses classes() {
    return shared.classes;
  }

  /** The mapper of a class, whose keys and queries are this view's tenant's. */
  public <T> ClassMapper<T> mapper(Class<T> type) {
    ClassMapper<T> mapper = classes().mapper(type);
    return view.tenant == null ? mapper : mapper.inNamespace(view.tenant);
  }

  /** Those who are told of each record of the reserved namespace that this store has put. */
  public List<Consumer<Entity>> watchers() {
    return shared.watchers;
  }

  /** The bound on whole calls, or null to bound each step by the options' timeout. */
  public @Nullable Duration timeout() {
    return view.timeout;
  }

  public @Nullable Usage usage() {
    return view.usage;
  }

  /** Whether the reserved namespace is allowed. */
  public boolean system() {
    return view.system;
  }

  /** The only namespace of users' entities that is allowed, or null if all are. */
  public @Nullable String tenant() {
    return view.tenant;
  }

  /** How a plain get reads. */
  public Consistency consistency() {
    return view.eventual ? Consistency.EVENTUAL : Consistency.CACHED;
  }

  public void checkOpen() {
    if (threads().isClosed()) {
      throw StoreThreads.closedError();
    }
  }

  /** Starts a call of one step. */
  public Call call() {
    checkOpen();
    Duration timeout = view.timeout;
    if (timeout != null && (timeout.isZero() || timeout.isNegative())) {
      throw new DeadlineExceededException(null);
    }
    return Call.within(
        timeout == null ? options().timeout() : timeout, view.usage, threads().helpers());
  }

  /**
   * As {@link #call()}, for one lookup, which a backend without round trips may answer without the
   * clock.
   */
  public Call lookupCall() {
    return view.timeout == null && !backend().traits().roundTrips() && !threads().isClosed()
        ? Call.withinFirstUse(options().timeout(), view.usage)
        : call();
  }

  /** Starts a call of many steps, each of which asks the supplier for its deadline. */
  public Supplier<Call> steps() {
    if (view.timeout == null) {
      return this::call;
    }
    Call whole = call();
    return () -> whole;
  }

  /** Runs a transaction's body, inside which this thread may write only through the transaction. */
  public <T extends @Nullable Object> T runBody(Supplier<T> body) {
    boolean outer = shared.inBody.get();
    shared.inBody.set(true);
    try {
      return body.get();
    } finally {
      shared.inBody.set(outer);
    }
  }

  /** Says whether this thread is in a transaction that has no body to run. */
  public void setInBody(boolean inBody) {
    shared.inBody.set(inBody);
  }

  private boolean isInBody() {
    return view.inBody != null ? view.inBody : shared.inBody.get();
  }

  /**
   * Returns this view, or refuses if it is used inside a transaction's body, where a write would be
   * repeated with each run.
   */
  public Scope forWriting() {
    if (isInBody()) {
      throw new InvalidInputException(
          "A transaction's body may run several times, so it cannot write through the store or start another transaction. Write through its Transaction; or through store.outsideTransactions(), for a write that is to happen on every run.");
    }
    return this;
  }

  /**
   * The key as this view means it: a tenant view puts one of the default namespace into its own.
   * One that it may not touch is refused.
   */
  public Key admit(Key key) {
    String tenant = view.tenant;
    Key meant = tenant != null && key.namespace().isEmpty() ? key.inNamespace(tenant) : key;
    admitNamespace(meant.namespace());
    return meant;
  }

  /** The write with its key {@linkplain #admit(Key) admitted}. */
  public Write admit(Write write) {
    Key key = admit(write.key());
    Entity entity = write.entity();
    return key.equals(write.key())
        ? write
        : new Write(key, entity == null ? null : entity.withKey(key), write.expected());
  }

  /**
   * The query with its namespace, its ancestor and its key filters {@linkplain #admit(Key)
   * admitted}.
   */
  public Query admit(Query query) {
    String tenant = view.tenant;
    Query meant = tenant == null ? query : Access.MODEL.withDefaultNamespace(query, tenant);
    meant.branches().forEach(branch -> admitNamespace(branch.namespace()));
    return meant;
  }

  /** Whether this view may touch the namespace. */
  public boolean admits(String namespace) {
    return namespace.equals(SystemKeys.NAMESPACE)
        ? view.system
        : view.tenant == null || view.tenant.equals(namespace);
  }

  public void admitNamespace(String namespace) {
    if (!admits(namespace)) {
      throw namespace.equals(SystemKeys.NAMESPACE)
          ? reserved()
          : new InvalidInputException(
              "This view is for the namespace "
                  + Text.quote(requireNonNull(view.tenant))
                  + ", and cannot reach "
                  + Text.quote(namespace));
    }
  }

  private static InvalidInputException reserved() {
    return new InvalidInputException(
        "The namespace " + SystemKeys.NAMESPACE + " is reserved for Kindred's own records");
  }
}
