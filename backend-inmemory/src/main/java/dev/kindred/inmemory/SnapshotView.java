package dev.kindred.inmemory;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.inmemory.Timeline.Snapshot;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.ReadOnlyBackend;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** The tables as they were after one commit. What later commits replace is kept until it closes. */
final class SnapshotView extends ReadOnlyBackend {
  private final Tables tables;
  private final Snapshot snapshot;
  private boolean closed;

  SnapshotView(InMemoryBackend live, Tables tables) {
    super(live);
    this.tables = tables;
    this.snapshot = tables.open();
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    try (Snapshot held = hold()) {
      return tables.lookup(keys, held, call);
    }
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    try (Snapshot held = hold()) {
      return tables.scan(scan, held, call);
    }
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    try (Snapshot held = hold()) {
      return tables.count(scan, held, call);
    }
  }

  @Override
  public Set<KindName> kinds(Call call) {
    try (Snapshot held = hold()) {
      return tables.orderings.kinds(held);
    }
  }

  /** Keeps the snapshot open for one read, even if this view closes meanwhile. */
  private synchronized Snapshot hold() {
    if (closed) {
      throw new StoreException("The snapshot is closed");
    }
    return snapshot.again();
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      snapshot.close();
    }
  }
}
