package dev.kindred.internal.query;

import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A way to read a plan: from which source, in which direction, and how much of each entity.
 *
 * @param helpers the threads that read a union's branches side by side; null if a scan takes no
 *     round trip
 * @param properties those that are wanted; null for whole entities
 */
record Reading(
    Plan plan,
    RowSource source,
    @Nullable Executor helpers,
    boolean backward,
    @Nullable List<String> properties) {

  /** Whole entities, in the query's order. */
  static Reading of(Plan plan, RowSource source, @Nullable Executor helpers) {
    return new Reading(plan, source, helpers, plan.query().isReversed(), null);
  }

  /** Without the entities' values, unless a test above the backend needs them. */
  Reading onlyKeys() {
    return only(List.of());
  }

  /** Likewise with only some properties. */
  Reading only(List<String> wanted) {
    return plan.isOneRange() ? new Reading(plan, source, helpers, backward, wanted) : this;
  }

  boolean isKeysOnly() {
    return properties != null && properties.isEmpty();
  }

  /** The same in the opposite direction. */
  Reading turned() {
    return new Reading(plan, source, helpers, !backward, properties);
  }

  /** Compares positions of the plan in the order of reading. */
  int compare(byte[] a, byte[] b) {
    return backward ? plan.order().compare(b, a) : plan.order().compare(a, b);
  }

  /**
   * The bound on one scan. The branches of a union share theirs, down to a size that is worth a
   * request.
   */
  int bytes() {
    return Math.max(Scan.BYTES / plan.branches().size(), Scan.BYTES / 16);
  }

  /** The scan of one of the plan's ranges. */
  Scan scan(Range range) {
    Scan scan = range.scan().within(bytes());
    scan = backward ? scan.backward() : scan;
    if (properties != null) {
      scan = isKeysOnly() ? scan.keysOnly() : scan.onlyProperties(properties);
    }
    int distinct = plan.ordering().distinct();
    return distinct > 0 && plan.isOneRange() ? scan.offering(new Scan.Distinct(distinct)) : scan;
  }
}
