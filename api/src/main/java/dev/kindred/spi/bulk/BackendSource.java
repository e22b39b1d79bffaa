package dev.kindred.spi.bulk;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Reads;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Kinds of a backend, perhaps under one ancestor, read by key-order scans. */
record BackendSource(
    Backend backend,
    Supplier<List<KindName>> listed,
    @Nullable Key ancestor,
    boolean keysOnly,
    Supplier<Call> calls)
    implements RangeSource {

  @Override
  public List<KindName> kinds() {
    return listed.get();
  }

  @Override
  public Batch read(KeyRange range, int limit) {
    return scan(range, limit, keysOnly);
  }

  @Override
  public List<Key> keys(KeyRange range, int limit) {
    return scan(range, limit, true).rows().stream().map(row -> row.value().key()).toList();
  }

  private Batch scan(KeyRange range, int limit, boolean onlyKeys) {
    Scan whole = Range.ofKeys(range.kind(), ancestor, range.bounds()).scan();
    whole = onlyKeys ? whole.keysOnly() : whole;
    List<Versioned<Entity>> rows = new ArrayList<>();
    byte[] after = null;
    for (long bytes = 0; rows.size() < limit && (onlyKeys || bytes < Scan.BYTES / 2); ) {
      Scan scan = whole.batch(after, limit - rows.size());
      if (scan.isEmpty()) {
        return new Batch(rows, null);
      }
      Call call = calls.get();
      ScanResult result = Reads.retrying(call, () -> backend.scan(scan, call));
      for (Row row : result.rows()) {
        if (row.sole() || !scan.range().positions(row.entity()).isEmpty()) {
          rows.add(new Versioned<>(row.entity(), row.version()));
          bytes += row.bytes();
        }
      }
      after = result.resumeAfter();
      if (after == null) {
        return new Batch(rows, null);
      }
    }
    return new Batch(rows, range.after(rows.get(rows.size() - 1).value().key()));
  }

  @Override
  public List<Versioned<Entity>> reread(List<Key> keys) {
    return List.copyOf(Reads.lookup(backend, keys, Consistency.STRONG, calls.get()).values());
  }

  @Override
  public List<Key> nativeSplits(KindName kind, int parts) {
    Call call = calls.get();
    return Reads.retrying(call, () -> backend.split(kind, parts, call));
  }
}
