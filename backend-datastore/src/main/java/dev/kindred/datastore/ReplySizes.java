package dev.kindred.datastore;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.datastore.v1.QueryResultBatch;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Scan;

/**
 * Keeps the replies to queries small. A query can be limited only in rows, so a reply over {@link
 * #LARGEST} is dropped unread, and the kinds with large entities are remembered. Thread-safe.
 */
final class ReplySizes {
  static final int LARGEST = 4 * Scan.BYTES;

  /** How many entities make a reply of about {@link Scan#BYTES}. */
  private final Cache<KindName, Integer> fitting =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  int limit(KindName kind, int wanted) {
    Integer known = fitting.getIfPresent(kind);
    return known == null ? wanted : Math.min(known, wanted);
  }

  void overflowed(KindName kind, int limit) {
    fitting.put(kind, Math.max(1, limit / 32));
  }

  void received(KindName kind, QueryResultBatch batch) {
    long rows = batch.getEntityResultsCount();
    int bytes = batch.getSerializedSize();
    if (rows > 0 && (bytes > Scan.BYTES || fitting.getIfPresent(kind) != null)) {
      fitting.put(kind, Ints.saturatedCast(rows * Scan.BYTES / bytes + 1));
    }
  }
}
