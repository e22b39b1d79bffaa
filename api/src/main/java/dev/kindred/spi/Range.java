package dev.kindred.spi;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.spi.support.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Scan} reads: a stretch of one index, or of a kind in key order. Immutable; do not
 * change the arrays.
 *
 * <p>A range is stated in values. A backend that stores {@link IndexEntry} bytes needs only its
 * {@link #kind()}, {@link #index()} and {@link #partition()}. One with native indexes translates
 * the values, and places what it finds with {@link #positions}.
 */
public final class Range {
  /** One end of a range, in the order of values, whichever way the index sorts them. */
  public record Bound(Object value, boolean inclusive) {}

  /** Bounds of one type. With one bound only, the range still ends where that type does. */
  public record Bounds(@Nullable Bound lower, @Nullable Bound upper) {
    /** Every value of every type. */
    public static final Bounds NONE = new Bounds(null, null);
  }

  private final KindName kind;
  private final @Nullable Index index;
  private final @Nullable Key ancestor;
  private final List<@Nullable Object> fixed;
  private final Bounds bounds;
  private final List<Sort> sorts;
  private final byte[] partition;
  private final byte[] prefix;
  final ByteRange bytes;

  // Set only on a fresh copy.
  private List<Range> merged = List.of();
  private int slot = -1;
  boolean interleaved;

  private Range(
      KindName kind,
      @Nullable Index index,
      @Nullable Key ancestor,
      List<@Nullable Object> fixed,
      Bounds bounds) {
    this.kind = kind;
    this.index = index;
    this.ancestor = ancestor;
    this.fixed = fixed;
    this.bounds = bounds;
    int equalities = index == null ? 0 : index.equalities().size();
    List<Sort> all = index == null ? List.of() : index.sorts();
    OrderedBytes out = new OrderedBytes();
    if (index != null && index.hasAncestor()) {
      out.write(requireNonNull(ancestor), false);
    }
    for (int i = 0; i < equalities; i++) {
      out.write(fixed.get(i), false);
    }
    this.partition = out.toByteArray();
    out.truncate(0);
    for (int i = equalities; i < fixed.size(); i++) {
      out.write(fixed.get(i), all.get(i - equalities).descending());
    }
    this.prefix = out.toByteArray();
    this.sorts = all.subList(fixed.size() - equalities, all.size());
    this.bytes =
        sorts.isEmpty()
            ? ByteRange.ofKeys(prefix, ancestor, bounds)
            : ByteRange.ofValues(prefix, sorts.get(0).descending(), bounds);
  }

  /** A whole kind, in key order. */
  public static Range ofKeys(KindName kind) {
    return ofKeys(kind, null, Bounds.NONE);
  }

  /** The keys of a kind that are within the bounds, and under the ancestor if there is one. */
  public static Range ofKeys(KindName kind, @Nullable Key ancestor, Bounds keys) {
    return new Range(kind, null, ancestor, List.of(), keys);
  }

  /** A stretch of an index. The accessors describe the arguments. */
  public static Range of(
      KindName kind,
      Index index,
      @Nullable Key ancestor,
      List<@Nullable Object> fixed,
      Bounds bounds) {
    return new Range(kind, index, ancestor, fixed, bounds);
  }

  private Range with(Consumer<Range> change) {
    Range copy = new Range(kind, index, ancestor, fixed, bounds);
    copy.merged = merged;
    copy.slot = slot;
    copy.interleaved = interleaved;
    change.accept(copy);
    return copy;
  }

  /** The same range of an eventual index, which has this {@link Catalog.Entry#slot()}. */
  public Range inSlot(int slot) {
    return with(copy -> copy.slot = slot);
  }

  /**
   * The same range in the order of {@link Interleaving}, for a backend that asks for it. A scan's
   * lower and upper positions are then those of the whole range, wherever it starts.
   */
  public Range interleaved() {
    return sorts.isEmpty() ? this : with(copy -> copy.interleaved = true);
  }

  /** The entities of this range that are in the others too: see {@link #merged()}. */
  public Range mergedWith(List<Range> others) {
    return with(copy -> copy.merged = List.copyOf(others));
  }

  /** The first 100 whole entities of this range. */
  public Scan scan() {
    return new Scan(this);
  }

  public KindName kind() {
    return kind;
  }

  /** The index, or null for key order. */
  public @Nullable Index index() {
    return index;
  }

  /** The ancestor. The partition holds it too, or else a scan's lower and upper positions do. */
  public @Nullable Key ancestor() {
    return ancestor;
  }

  /** The values of the leading {@link Index#properties()}: at least the whole equality part. */
  public List<@Nullable Object> fixed() {
    return fixed;
  }

  /** The index's sort properties that are not fixed. The ascending key follows them. */
  public List<Sort> sorts() {
    return sorts;
  }

  /** Bounds on the first of the {@link #sorts()}, or on the key if there are none. */
  public Bounds bounds() {
    return bounds;
  }

  /** The {@link Catalog.Entry#slot()} of an eventual index; else -1. */
  public int slot() {
    return slot;
  }

  /**
   * Other ranges that an entity must be in too. They have the same sorts and bounds as this one,
   * and fix other values. There are none unless the backend {@link Traits#mergesRanges()}.
   */
  public List<Range> merged() {
    return merged;
  }

  /**
   * Whether the range can be read backward. A backend is never asked to read any other that way.
   */
  public boolean isReversible() {
    return index != null && index.isReversible() && merged.stream().allMatch(Range::isReversible);
  }

  /** The {@link IndexEntry#partition()} to read; empty in key order. */
  public byte[] partition() {
    return partition;
  }

  /** The bytes with which every position in the range starts: the fixed sort values. */
  public byte[] prefix() {
    return prefix;
  }

  /** The key with which a position in this range ends. */
  public Key keyAt(byte[] position) {
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, prefix.length);
    for (Sort sort : sorts) {
      in.skip(sort.descending());
    }
    return in.readPath(kind.namespace());
  }

  /**
   * What a position holds: a value for each of the {@link #sorts()}, and then the key. A position
   * that lies past all entries with the same leading values holds only those.
   */
  public List<@Nullable Object> valuesAt(byte[] position) {
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, prefix.length);
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i <= sorts.size() && Interleaving.hasValue(position, in.offset()); i++) {
      values.add(
          i < sorts.size() ? in.read(sorts.get(i).descending()) : in.readPath(kind.namespace()));
    }
    return values;
  }

  /**
   * Whether the entity has, alone or in a list, each value that this range or a merged one fixes.
   */
  public boolean hasFixedValues(Entity entity) {
    for (int i = 0; i < fixed.size(); i++) {
      Object held = Values.indexed(entity, requireNonNull(index).properties().get(i));
      if (!Values.elements(held).contains(fixed.get(i))) {
        return false;
      }
    }
    for (int i = 0; i < merged.size(); i++) {
      if (!merged.get(i).hasFixedValues(entity)) {
        return false;
      }
    }
    return true;
  }

  /**
   * The ascending positions that an entity has in the range; none if it does not match. They follow
   * from its values alone, whatever their marks.
   */
  public List<byte[]> positions(Entity entity) {
    Key key = entity.key();
    if (!KindName.of(key).equals(kind)
        || (ancestor != null && !key.startsWith(ancestor))
        || !hasFixedValues(entity)) {
      return List.of();
    }
    List<byte[]> positions = new ArrayList<>();
    for (byte[] position : Combinations.positions(entity, prefix, sorts)) {
      if (bytes.contains(position)) {
        positions.add(position);
      }
    }
    positions.sort(Arrays::compareUnsigned);
    return positions;
  }
}
