package dev.kindred.internal.catalog;

import dev.kindred.Admin;
import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.Declaration;
import dev.kindred.Index;
import dev.kindred.IndexState;
import dev.kindred.Progress;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.SchemaDiff;
import dev.kindred.ValueType;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.query.QueryRun;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.Checkpoints;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Toolkit;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/** The {@link Admin} of one view of a store. */
public final class StoreAdmin implements Admin {
  private final Scope scope;

  public StoreAdmin(Scope scope) {
    this.scope = scope;
  }

  private AdminContext onSchema(BulkOptions options) {
    return new AdminContext(scope.inEveryNamespace(), options);
  }

  @Override
  public void applySchema(BulkOptions options) {
    SchemaApplier.apply(onSchema(options));
    scope.secrets().forSealing(scope.steps()); // so that a process which may only read finds one
  }

  @Override
  public void adopt(Declaration indexes) {
    SchemaApplier.adopt(onSchema(BulkOptions.defaults()), Schema.of(indexes));
  }

  @Override
  public void drop(Declaration declaration, BulkOptions options) {
    if (catalog().revision() > 0) {
      SchemaDrop.drop(onSchema(options), Schema.of(declaration));
    }
  }

  @Override
  public BulkResult scrub(BulkOptions options) {
    return Maintenance.scrub(onSchema(options));
  }

  @Override
  public BulkResult deleteReceipts(Duration age, BulkOptions options) {
    return Maintenance.deleteReceipts(new AdminContext(scope, options), age);
  }

  @Override
  public BulkResult deleteExpired(BulkOptions options) {
    return Maintenance.deleteExpired(new AdminContext(scope, options));
  }

  @Override
  public void upgrade(BulkOptions options) {
    Maintenance.upgrade(onSchema(options));
    scope.secrets().forSealing(scope.steps()); // so that a process which may only read finds one
  }

  @Override
  public Map<Index, IndexState> status() {
    Map<Index, IndexState> states = new LinkedHashMap<>();
    catalog()
        .entries()
        .forEach(entry -> states.put(entry.index(), IndexState.valueOf(entry.state().name())));
    return states;
  }

  @Override
  public SchemaDiff diff() {
    return Inventory.diff(catalog(), scope.schema());
  }

  @Override
  public Schema storedSchema() {
    return Inventory.schema(catalog());
  }

  /** The stored catalog. Looking does not create one. */
  private Catalog catalog() {
    return scope.lease().read(scope.call()).catalog();
  }

  @Override
  public SortedMap<String, Progress> unfinishedWork() {
    SortedMap<String, Progress> work = new Checkpoints(scope.backend()).unfinished();
    work.keySet()
        .removeIf(name -> !scope.admits(SystemKeys.tenantOf(SystemKeys.of("Checkpoint", name))));
    return work;
  }

  @Override
  public SortedSet<String> namespaces() {
    return occupied(kind -> scope.admits(kind.namespace()), KindName::namespace);
  }

  @Override
  public SortedSet<String> kinds(String namespace) {
    scope.admitNamespace(Text.checkNamespace(namespace));
    return occupied(kind -> kind.namespace().equals(namespace), KindName::kind);
  }

  /** A backend may name kinds that were emptied, so each name is backed by a key that was seen. */
  private SortedSet<String> occupied(Predicate<KindName> wanted, Function<KindName, String> name) {
    AdminContext reads = new AdminContext(scope, BulkOptions.defaults());
    List<KindName> kinds = reads.kinds(wanted);
    RangeSource source = RangeSource.of(reads.backend, kinds, true, reads.calls);
    SortedSet<String> names = new TreeSet<>();
    for (KindName kind : kinds) {
      if (!names.contains(name.apply(kind)) && !source.keys(KeyRange.of(kind), 1).isEmpty()) {
        names.add(name.apply(kind));
      }
    }
    return names;
  }

  @Override
  public SortedMap<String, Set<ValueType>> properties(Query query) {
    SortedMap<String, Set<ValueType>> found = new TreeMap<>();
    QueryRun.of(scope, query).stream()
        .forEach(entity -> Inventory.addProperties(entity, "", found));
    return found;
  }

  @Override
  public Toolkit toolkit() {
    return new StoreToolkit(scope);
  }
}
