package dev.kindred.dynamodb;

import dev.kindred.spi.Call;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Knows which kinds have had an entity in chunks. A batch write does not say what it replaced, so
 * it would leave their chunks behind. An answer that is out of date costs only work for the sweep.
 */
final class LargeKinds {
  private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Table table;
  private final Set<String> large = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> checkedAt = new ConcurrentHashMap<>();

  LargeKinds(Table table) {
    this.table = table;
  }

  void add(String kind, Call call) {
    if (!large.contains(kind)) {
      table.putAll(List.of(Addresses.largeKind(kind)), call);
      large.add(kind);
    }
  }

  boolean contains(String kind, Call call) {
    long now = System.nanoTime();
    Long checked = checkedAt.get(kind);
    if (!large.contains(kind) && (checked == null || now - checked > RECHECK_NANOS)) {
      if (table.get(Addresses.largeKind(kind), call).has(Item.PARTITION)) {
        large.add(kind);
      }
      checkedAt.put(kind, now);
    }
    return large.contains(kind);
  }
}
