package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the reads and writes that a {@link Catalog.Feature} covers, unless this process honours
 * it. It sits under every path of the store, bulk work included.
 */
public final class RequiredFeatures extends ForwardingBackend {
  private final CatalogLease lease;
  private final FeatureCheck check;

  public RequiredFeatures(Backend backend, CatalogLease lease) {
    super(backend);
    this.lease = lease;
    this.check = new FeatureCheck(backend);
    lease.submitChangesTo(check::admitChange);
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    Catalog catalog = lease.ifHeld();
    if (catalog == null && keys.stream().allMatch(SystemKeys::isStoreLocal)) {
      return delegate().lookup(keys, consistency, call);
    }
    Lookup answer;
    if (catalog == null
        && keys.size() < traits().lookupKeys()
        && !keys.contains(SystemKeys.CATALOG)) {
      Map<Key, Versioned<Entity>> found = new HashMap<>();
      catalog = lease.readBy(() -> lookupWithCatalog(keys, consistency, call, found)).catalog();
      answer = Lookup.of(found);
    } else {
      catalog = catalog == null ? lease.forReading(call) : catalog;
      answer = delegate().lookup(keys, consistency, call);
    }
    if (check.lacksAny(catalog)) {
      admitRead(keys.stream().map(KindName::of).distinct().toList(), catalog, call);
    }
    return answer;
  }

  /** Fetches the catalog in the same request as the keys, so that it costs no round trip. */
  private @Nullable Entity lookupWithCatalog(
      List<Key> keys, Consistency consistency, Call call, Map<Key, Versioned<Entity>> found) {
    List<Key> all = new ArrayList<>(keys);
    all.add(SystemKeys.CATALOG);
    // A cache never holds the catalog, but a replica may hold an old one.
    Consistency fresh = consistency == Consistency.EVENTUAL ? Consistency.CACHED : consistency;
    found.putAll(Reads.lookup(delegate(), all, fresh, call));
    Versioned<Entity> stored = found.remove(SystemKeys.CATALOG);
    return stored == null ? null : stored.value();
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    admitRead(List.of(scan.range().kind()), lease.forReading(call), call);
    return delegate().scan(scan, call);
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    admitRead(List.of(scan.range().kind()), lease.forReading(call), call);
    return delegate().count(scan, call);
  }

  /**
   * Refused on the source of a finished move, which would else look like a store that never held
   * anything.
   */
  @Override
  public Set<KindName> kinds(Call call) {
    admitRead(List.of(FeatureCheck.ANY_KIND), lease.forReading(call), call);
    return delegate().kinds(call);
  }

  /**
   * Before it refuses, it reads the catalog again, so that the removal of a feature takes effect at
   * once.
   */
  private void admitRead(List<KindName> kinds, Catalog catalog, Call call) {
    if (check.refusal(kinds, catalog, true, call) != null) {
      check.forget();
      StoreException refusal = check.refusal(kinds, lease.read(call).catalog(), true, call);
      if (refusal != null) {
        throw refusal;
      }
    }
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    Outcome refused = refuse(mutations, catalog, call);
    return refused != null ? refused : delegate().commit(mutations, catalog, call);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return unlessRefused(
        mutations, catalog, call, () -> delegate().write(mutations, catalog, call));
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return unlessRefused(
        mutations, catalog, call, () -> delegate().reindex(mutations, catalog, call));
  }

  @Override
  public List<Outcome> fill(
      List<Mutation> mutations, List<Index> indexes, Catalog catalog, Call call) {
    return unlessRefused(
        mutations, catalog, call, () -> delegate().fill(mutations, indexes, catalog, call));
  }

  private List<Outcome> unlessRefused(
      List<Mutation> mutations, Catalog catalog, Call call, Supplier<List<Outcome>> send) {
    Outcome refused = refuse(mutations, catalog, call);
    return refused != null ? Collections.nCopies(mutations.size(), refused) : send.get();
  }

  /** The answer to mutations that may not be sent; null if they may. */
  private @Nullable Outcome refuse(List<Mutation> mutations, Catalog catalog, Call call) {
    if (!check.lacksAny(catalog)) {
      return null;
    }
    List<KindName> kinds =
        mutations.stream()
            .filter(Mutation::writes)
            .map(each -> KindName.of(each.key()))
            .distinct()
            .toList();
    try {
      if (check.refusal(kinds, catalog, false, call) == null) {
        return null;
      } else if (!lease.read(call).catalog().isSameAs(catalog)) {
        return Outcome.staleCatalog();
      }
      check.forget();
      StoreException refusal = check.refusal(kinds, catalog, false, call);
      return refusal == null ? null : Outcome.refused(refusal);
    } catch (StoreException e) {
      return Outcome.unwritten(e);
    }
  }
}
