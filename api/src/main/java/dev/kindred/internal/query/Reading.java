package dev.kindred.internal.query;

import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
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
  /** An offset worth a request of its own, which reads only keys. */
  private static final int LONG_OFFSET = 100;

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

  private boolean isKeysOnly() {
    return properties != null && properties.isEmpty();
  }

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

  /** The results past the query's offset, of which the caller expects to take so many. */
  Results pastOffset(long wanted) {
    long offset = plan.query().offset();
    boolean apart = offset >= LONG_OFFSET && !isKeysOnly() && plan.isOneRange();
    Results results =
        apart
            ? new Results(onlyKeys(), null, offset)
            : new Results(this, null, wanted + Math.min(offset, Long.MAX_VALUE - wanted));
    return results.skip(offset) && apart ? new Results(this, results.position(), wanted) : results;
  }

  /**
   * The results within the query's offset and limit. Nothing is read before the first is asked for.
   */
  <T> Stream<T> stream(Function<Results, T> item) {
    long limit = plan.query().limit();
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<T>(
            Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL) {
          private @Nullable Results results;
          private long left = limit;

          @Override
          public boolean tryAdvance(Consumer<? super T> action) {
            if (left == 0) {
              return false;
            }
            results =
                results == null
                    ? pastOffset(limit > BatchSizes.MOST ? Long.MAX_VALUE : limit)
                    : results;
            if (!results.advance()) {
              return false;
            }
            left--;
            action.accept(item.apply(results));
            return true;
          }
        },
        false);
  }
}
