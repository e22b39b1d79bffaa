package dev.kindred.internal.catalog;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.query.QueryRun;
import dev.kindred.internal.write.OpenAttempt;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Toolkit;
import dev.kindred.spi.support.OpenTransaction;
import dev.kindred.spi.support.Parallel;
import dev.kindred.spi.support.Reads;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The {@link Toolkit} of one view of a store. */
record StoreToolkit(Scope scope) implements Toolkit {
  @Override
  public Traits traits() {
    return scope.backend().traits();
  }

  @Override
  public StoreOptions options() {
    return scope.options();
  }

  @Override
  public Parallel parallel() {
    return scope.threads().parallel();
  }

  @Override
  public Runnable watch(Consumer<Entity> watcher) {
    Consumer<Entity> own =
        record -> {
          if (scope.admits(SystemKeys.tenantOf(record.key()))) {
            watcher.accept(record);
          }
        };
    scope.watchers().add(own);
    return () -> scope.watchers().remove(own);
  }

  @Override
  public void prepare() {
    admin().prepare(scope.schema());
  }

  @Override
  public Catalog catalog() {
    return scope.lease().read(scope.call()).catalog();
  }

  @Override
  public Predicate<Entity> matcher(Query query) {
    return QueryRun.of(scope, query)::matches;
  }

  @Override
  public void reserveIds(Collection<Key> keys) {
    List<Key> ids = keys.stream().filter(Key::hasId).map(scope.asSystem()::admit).toList();
    if (!ids.isEmpty()) {
      Call call = scope.call();
      Reads.retry(call, () -> scope.backend().reserveIds(ids, call));
    }
  }

  @Override
  public List<KindName> kinds() {
    return admin().kinds(kind -> scope.asSystem().admits(kind.namespace()));
  }

  @Override
  public RangeSource ranges(Supplier<List<KindName>> kinds, boolean keysOnly) {
    return RangeSource.listing(new Confined(scope.asSystem()), kinds, keysOnly, scope::call);
  }

  @Override
  public Toolkit withExpired() {
    return new StoreToolkit(scope.withExpired());
  }

  @Override
  public Checkpoints checkpoints() {
    return new Checkpoints(scope.backend());
  }

  @Override
  public Optional<Store> snapshot() {
    Call call = scope.call();
    String tenant = scope.tenant();
    return Reads.retrying(call, () -> scope.backend().snapshot(call))
        .map(view -> Store.open(view, scope.schema(), scope.options()))
        .map(whole -> tenant == null ? whole : whole.inNamespace(tenant));
  }

  private AdminContext admin() {
    return new AdminContext(scope, BulkOptions.defaults());
  }

  @Override
  public OpenTransaction begin() {
    return OpenAttempt.begin(scope);
  }

  /** The backend of a view, refusing to read ranges and keys that the view may not reach. */
  private static final class Confined extends ForwardingBackend {
    private final Scope scope;

    Confined(Scope scope) {
      super(scope.backend());
      this.scope = scope;
    }

    @Override
    public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
      keys.forEach(key -> scope.admitNamespace(key.namespace()));
      return super.lookup(keys, consistency, call);
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      scope.admitNamespace(scan.range().kind().namespace());
      return super.scan(scan, call);
    }

    @Override
    public List<Key> split(KindName kind, int parts, Call call) {
      scope.admitNamespace(kind.namespace());
      return super.split(kind, parts, call);
    }
  }
}
