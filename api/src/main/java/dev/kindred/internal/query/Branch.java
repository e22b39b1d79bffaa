package dev.kindred.internal.query;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.spi.Interleaving;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One query of a plan: the entities that are in all of its ranges.
 *
 * <p>A plan's positions do not depend on the indexes chosen: they hold the values of the plan's
 * sorts and then the key. A range's positions start differently. Take the union of {@code status =
 * 1} and {@code status = 2}, ordered by status and then by time. The plan's positions are (status,
 * time, key), but in an index with the equality part status they are (time, key). The status that
 * the branch fixes is its lead, which {@link #toPlan} puts in place of the range's own prefix.
 */
final class Branch {
  private static final byte[] NO_LEAD = {};

  final Conditions conditions;
  final List<Range> ranges;
  final @Nullable Predicate<Entity> predicate;

  /** The values of the plan's leading sorts that this branch fixes. */
  final byte[] lead;

  private final List<Sort> leadSorts;

  Branch(Conditions conditions, List<Range> ranges, List<Sort> leadSorts) {
    this.conditions = conditions;
    this.ranges = ranges;
    this.leadSorts = leadSorts;
    this.predicate = conditions.query.predicate().orElse(null);
    if (leadSorts.isEmpty()) {
      this.lead = NO_LEAD;
    } else {
      OrderedBytes out = new OrderedBytes();
      leadSorts.forEach(
          sort ->
              out.write(
                  requireNonNull(conditions.fixing(sort.property())).operand(), sort.descending()));
      this.lead = out.toByteArray();
    }
  }

  /** The indexes of the ranges; none in key order. */
  List<Index> indexes() {
    return ranges.stream()
        .flatMap(range -> Stream.concat(Stream.of(range), range.merged().stream()))
        .map(Range::index)
        .filter(Objects::nonNull)
        .toList();
  }

  /** A range's position as the plan's. */
  byte[] toPlan(Range range, byte[] position) {
    return swap(position, range.prefix().length, lead);
  }

  /** Where a plan's position is past its values for the sorts that this branch fixes. */
  int leadEnd(byte[] position) {
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, 0);
    for (Sort sort : leadSorts) {
      if (Interleaving.hasValue(position, in.offset())) {
        in.skip(sort.descending());
      }
    }
    return in.offset();
  }

  /** A position with its first bytes replaced. */
  static byte[] swap(byte[] position, int drop, byte[] prefix) {
    if (drop == 0 && prefix.length == 0) {
      return position;
    }
    byte[] swapped = Arrays.copyOf(prefix, prefix.length + position.length - drop);
    System.arraycopy(position, drop, swapped, prefix.length, position.length - drop);
    return swapped;
  }

  /** Whether an entity of one range is in the others, which differ only in the values they fix. */
  boolean inOtherRanges(Range known, Entity entity) {
    for (int i = 0; i < ranges.size(); i++) {
      if (ranges.get(i) != known && !ranges.get(i).hasFixedValues(entity)) {
        return false;
      }
    }
    return true;
  }

  boolean admitsKey(Key key) {
    return conditions.keyTest == null || conditions.keyTest.test(key);
  }

  boolean matches(Entity entity) {
    return returnsBefore(entity, OrderedBytes.pastPrefix(lead));
  }

  /** Whether this branch returns the entity at a position before the given one. */
  boolean returnsBefore(Entity entity, byte[] position) {
    Range range = ranges.get(0);
    List<byte[]> positions = range.positions(entity);
    return !positions.isEmpty()
        && Arrays.compareUnsigned(toPlan(range, positions.get(0)), position) < 0
        && inOtherRanges(range, entity)
        && admitsKey(entity.key())
        && (predicate == null || predicate.test(entity));
  }
}
