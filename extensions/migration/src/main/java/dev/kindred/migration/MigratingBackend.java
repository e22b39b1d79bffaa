package dev.kindred.migration;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.ShardRules;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The dual-write adapter: a backend over a source and a target, which follows the {@link Migration}
 * stored in them. Until a group starts, everything goes to the source. Thread-safe.
 *
 * <p>Each read and write goes to the primary of its kind, and has that backend's guarantees. The
 * mirror follows in the background, and its outage fails no write. A version read before a cutover
 * is a conflict after it, and a transaction whose kinds have different primaries is refused.
 *
 * <p>Once a group starts, a process that lacks the adapter cannot write its kinds on either side,
 * nor read them on the mirror.
 */
public final class MigratingBackend implements Backend {
  private final Stores stores;
  private final Traits traits;
  private final Router router;
  private final MirrorWorker mirror;
  private final RoutedReads reads;
  private final TwoCatalogs catalogs;
  private final RoutedWrites writes;

  /** Takes over both backends, and closes them when it is closed itself. */
  public MigratingBackend(Backend source, Backend target) {
    this(new Stores(source, target, new Environment()), true);
  }

  MigratingBackend(Stores stores, boolean mirrorThread) {
    Traits source = stores.source().traits();
    Traits target = stores.target().traits();
    this.stores = stores;
    this.traits =
        Traits.defaults()
            .lookupKeys(Math.min(source.lookupKeys(), target.lookupKeys()))
            .writeKeys(Math.min(source.writeKeys(), target.writeKeys()))
            .writeBytes(Math.min(source.writeBytes(), target.writeBytes()))
            .parallelism(Math.max(source.parallelism(), target.parallelism()))
            // An index that needs no build on the primary would still need one on the mirror.
            .indexesNatively(source.indexesNatively() && target.indexesNatively())
            .interleavesTypes(this::interleavesTypes)
            .ids(source::nextId)
            .honouring(MoveFeatures.NAME);
    this.router = new Router(stores);
    this.mirror = new MirrorWorker(stores, router, mirrorThread);
    this.reads = new RoutedReads(stores, router, mirror::read);
    this.catalogs = new TwoCatalogs(stores, router, reads);
    this.writes = new RoutedWrites(stores, router, reads, catalogs, mirror);
  }

  MirrorWorker mirror() {
    return mirror;
  }

  @Override
  public Traits traits() {
    return traits;
  }

  private boolean interleavesTypes(KindName kind, Call call) {
    boolean source = stores.source().traits().interleavesTypes(kind, call);
    return source == stores.target().traits().interleavesTypes(kind, call)
        ? source
        : Reads.retrying(
            call,
            () -> reads.ask(kind, backend -> backend.traits().interleavesTypes(kind, call), call));
  }

  /**
   * Prepares each side that is a primary. A cutover prepares the mirror before it promotes it, but
   * a new shard count cannot wait for that.
   */
  @Override
  public void prepare(Schema schema, Call call) {
    Set<Side> primaries = EnumSet.noneOf(Side.class);
    List<Route> routes = List.of();
    try {
      routes = router.all(call.endingBy(System.nanoTime() + call.remaining().toNanos() / 2));
      routes.forEach(route -> primaries.add(route.side()));
    } catch (MigrationException e) {
      throw e;
    } catch (StoreException e) {
      // A source without tables has no plan. Any other failure shows again below.
      primaries.add(Side.SOURCE);
    }
    primaries.forEach(side -> stores.on(side).prepare(schema, call));
    List<KindRule> added = new ArrayList<>(ShardRules.in(schema));
    if (!added.isEmpty() && !primaries.contains(Side.TARGET) && inUse(routes).size() > 1) {
      added.removeAll(ShardRules.in(Catalogs.read(stores, Side.SOURCE, call)));
      stores.declareShards(added, call);
    }
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    // A cache under the adapter would not know which side holds the catalog.
    return Lookup.of(
        catalogs.lookup(
            keys, consistency == Consistency.CACHED ? Consistency.STRONG : consistency, call));
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    return catalogs.commit(mutations, call, () -> writes.commit(mutations, catalog, call));
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return writes.write(mutations, catalog, call);
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return writes.reindex(mutations, catalog, call);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return reads.scan(scan, call);
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    return reads.count(scan, call);
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return reads.kinds(call);
  }

  @Override
  public Optional<Backend> snapshot(Call call) {
    return reads.snapshot(call);
  }

  @Override
  public List<Key> split(KindName kind, int parts, Call call) {
    return reads.ask(kind, backend -> backend.split(kind, parts, call), call);
  }

  @Override
  public void reserveIds(List<Key> keys, Call call) {
    keys.stream()
        .collect(Collectors.groupingBy(key -> router.route(KindName.of(key), call).side()))
        .forEach((side, own) -> stores.on(side).reserveIds(own, call));
  }

  @Override
  public void dropIndex(Index index, Call call) {
    for (Side side :
        inUse(List.of(router.route(plan -> plan.groupOfUserKind(index.kind()), call)))) {
      stores.on(side).dropIndex(index, call);
    }
  }

  /** In an upgrade, it also gives a move that the first release started its features. */
  @Override
  public long sweep(Catalog catalog, Call call) {
    Plan plan = router.plan(call);
    // An upgrade passes the catalog as it will be, so only the stored one tells of the upgrade.
    if (!plan.groups().isEmpty()
        && new Catalogs(stores, router).current(call).era() == Catalog.Era.UPGRADING) {
      new MoveFeatures(stores, () -> call).require(plan, this);
    }
    return inUse(router.all(call)).stream()
        .mapToLong(side -> stores.on(side).sweep(catalog, call))
        .sum();
  }

  /** The primaries of the routes, and their mirrors. */
  private static Set<Side> inUse(List<Route> routes) {
    Set<Side> sides = EnumSet.noneOf(Side.class);
    routes.forEach(
        route ->
            sides.addAll(route.gate() == null ? Set.of(route.side()) : EnumSet.allOf(Side.class)));
    return sides;
  }

  @Override
  public void close() {
    mirror.close();
    stores.close();
  }
}
