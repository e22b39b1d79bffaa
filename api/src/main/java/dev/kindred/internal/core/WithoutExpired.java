package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Expiry;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Takes expired entities out of every read. It sits over {@link RequiredFeatures}, which has made
 * sure of the catalog by the time that a lookup returns, and over any cache or move.
 */
public final class WithoutExpired extends ForwardingBackend {
  private final CatalogLease lease;
  private final Clock clock;

  public WithoutExpired(RequiredFeatures stored, CatalogLease lease, Clock clock) {
    super(stored);
    this.lease = lease;
    this.clock = clock;
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    Lookup answer = delegate().lookup(keys, consistency, call);
    Catalog catalog = lease.last();
    if (catalog.revision() == 0 && !answer.found().isEmpty()) {
      catalog = created(catalog, call);
    }
    if (!lease.mayExpire(catalog)) {
      return answer;
    }
    Map<Key, Versioned<Entity>> live = null;
    for (Versioned<Entity> found : answer.found().values()) {
      Expiry expiry = lease.expiry(KindName.of(found.value().key()), catalog);
      if (expiry != null && expiry.hasExpired(found.value(), clock.instant())) {
        live = live == null ? new HashMap<>(answer.found()) : live;
        live.remove(found.value().key());
      }
    }
    return live == null ? answer : new Lookup(live, answer.deferred());
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    Expiry expiry = expiry(scan, call);
    if (expiry == null) {
      return delegate().scan(scan, call);
    }
    ScanResult stored = delegate().scan(scan.withoutHints(), call);
    Instant now = clock.instant();
    return new ScanResult(
        stored.rows().stream().filter(row -> !expiry.hasExpired(row.entity(), now)).toList(),
        stored.resumeAfter());
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    return expiry(scan, call) == null ? delegate().count(scan, call) : OptionalLong.empty();
  }

  private @Nullable Expiry expiry(Scan scan, Call call) {
    Catalog catalog = lease.forReading(call);
    return lease.expiry(
        scan.range().kind(), catalog.revision() == 0 ? created(catalog, call) : catalog);
  }

  /**
   * The store had no catalog when last read. Its creator does not wait for readers to notice, so
   * read it again if that takes no round trip.
   */
  private Catalog created(Catalog none, Call call) {
    return traits().roundTrips() ? none : lease.read(call).catalog();
  }
}
