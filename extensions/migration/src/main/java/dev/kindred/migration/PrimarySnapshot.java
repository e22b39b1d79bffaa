package dev.kindred.migration;

import dev.kindred.Key;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.ReadOnlyBackend;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A snapshot of the primary, as the adapter shows that side. */
final class PrimarySnapshot extends ReadOnlyBackend {
  private final Side side;
  private final Traits traits;

  PrimarySnapshot(Backend view, Side side) {
    super(view);
    this.side = side;
    this.traits = view.traits().honouring(MoveFeatures.NAME);
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    Lookup answer = super.lookup(keys, consistency, call);
    return new Lookup(side.tagged(answer.found()), answer.deferred());
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return side.tagged(super.scan(scan, call));
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return super.kinds(call).stream()
        .filter(kind -> !Records.isOwn(kind))
        .collect(Collectors.toSet());
  }
}
