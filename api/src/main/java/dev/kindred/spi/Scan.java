package dev.kindred.spi;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.spi.support.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One range of one index, or of a kind in key order. Immutable; do not change the arrays.
 *
 * <p>It is stated twice. A backend that stores {@link IndexEntry} bytes reads the positions from
 * {@link #lower()} up to but not including {@link #upper()} in {@link #partition()}. One with
 * native indexes translates the typed form, and places what it finds with {@link #positions}.
 */
public final class Scan {
  private static final byte[] NONE = {};

  /**
   * Where a scan resumes, in typed form: just past this point in the scan's direction.
   *
   * @param values those of the {@link #sorts()}; only leading ones if there is no key
   * @param key null to resume past all entries that have the values
   */
  public record Position(List<@Nullable Object> values, @Nullable Key key) {}

  private final Shape shape;
  private final boolean reverse;
  private final byte @Nullable [] after;
  private final int limit;
  private final boolean keysOnly;
  private final int distinct;
  private final int slot;
  private final boolean interleaved;

  /** What stays the same from one batch to the next. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Shape(
      KindName kind,
      @Nullable Index index,
      @Nullable Key ancestor,
      List<@Nullable Object> fixed,
      List<Sort> sorts,
      Range range,
      byte[] partition,
      byte[] prefix,
      byte[] lower,
      byte[] upper) {}

  private Scan(
      Shape shape,
      boolean reverse,
      byte @Nullable [] after,
      int limit,
      boolean keysOnly,
      int distinct,
      int slot,
      boolean interleaved) {
    this.interleaved = interleaved;
    this.shape = shape;
    this.reverse = reverse;
    this.after = after;
    this.limit = limit;
    this.keysOnly = keysOnly;
    this.distinct = distinct;
    this.slot = slot;
  }

  /** The entities of a kind within a range of keys, in key order, 100 at a time. */
  public static Scan ofKeys(KindName kind, Range keys) {
    return of(kind, null, null, List.of(), keys);
  }

  /** A scan of 100 rows from the start. The accessors describe the arguments. */
  public static Scan of(
      KindName kind,
      @Nullable Index index,
      @Nullable Key ancestor,
      List<@Nullable Object> fixed,
      Range range) {
    OrderedBytes out = new OrderedBytes();
    byte[] partition = NONE;
    List<Sort> sorts = List.of();
    if (index != null) {
      int equalities = index.equalities().size();
      if (index.hasAncestor()) {
        out.write(requireNonNull(ancestor), false);
      }
      for (int i = 0; i < equalities; i++) {
        out.write(fixed.get(i), false);
      }
      partition = out.toByteArray();
      out.truncate(0);
      sorts = index.sorts();
      for (int i = equalities; i < fixed.size(); i++) {
        out.write(fixed.get(i), sorts.get(i - equalities).descending());
      }
      sorts =
          fixed.size() == equalities
              ? sorts
              : sorts.subList(fixed.size() - equalities, sorts.size());
    }
    byte[] prefix = out.toByteArray();
    ByteRange bytes =
        sorts.isEmpty()
            ? ByteRange.ofKeys(prefix, ancestor, range)
            : ByteRange.ofValues(prefix, sorts.get(0).descending(), range);
    Shape shape =
        new Shape(
            kind,
            index,
            ancestor,
            fixed,
            sorts,
            range,
            partition,
            prefix,
            bytes.lower(),
            bytes.upper());
    return new Scan(shape, false, null, 100, false, 0, -1, false);
  }

  /** The same range, read from past a position (null for its start), up to so many rows. */
  public Scan batch(byte @Nullable [] after, int limit) {
    return new Scan(shape, reverse, after, limit, keysOnly, distinct, slot, interleaved);
  }

  /** This batch with another limit. */
  public Scan limitedTo(int limit) {
    return batch(after, limit);
  }

  /** The same range with another direction and hint. */
  public Scan reading(boolean reverse, boolean keysOnly) {
    return new Scan(shape, reverse, after, limit, keysOnly, distinct, slot, interleaved);
  }

  /** The same range, with a hint that only so many leading sorts matter; 0 takes the hint away. */
  public Scan distinctOn(int distinct) {
    return new Scan(shape, reverse, after, limit, keysOnly, distinct, slot, interleaved);
  }

  /**
   * A hint, on forward scans only: after each row, a backend whose entries are never stale may go
   * on from {@link #pastRepeats}.
   */
  public boolean isDistinct() {
    return distinct > 0;
  }

  /** The least position past all that share with this one the sort values that matter. */
  public byte[] pastRepeats(byte[] position) {
    return OrderedBytes.pastValues(position, shape.prefix.length, shape.sorts, distinct);
  }

  /** The same range of an eventual index, which has this {@link Catalog.Entry#slot()}. */
  public Scan inSlot(int slot) {
    return new Scan(shape, reverse, after, limit, keysOnly, distinct, slot, interleaved);
  }

  /** The {@link Catalog.Entry#slot()} of an eventual index; else -1. */
  public int slot() {
    return slot;
  }

  /**
   * The same range in the order of {@link Interleaving}, for a backend that asks for it. Only
   * {@link #order()}, {@link #includes} and {@link #after()} then tell where a batch resumes.
   */
  public Scan interleaved() {
    return new Scan(shape, reverse, after, limit, keysOnly, distinct, slot, !shape.sorts.isEmpty());
  }

  /** Whether this batch starts anywhere but at the start of the range. */
  public boolean resumes() {
    return resumesByValue()
        || !Arrays.equals(lower(), shape.lower)
        || !Arrays.equals(upper(), shape.upper);
  }

  private boolean resumesByValue() {
    return interleaved && after != null && Interleaving.hasValue(after, shape.prefix.length);
  }

  public KindName kind() {
    return shape.kind;
  }

  /** The index, or null for key order. */
  public @Nullable Index index() {
    return shape.index;
  }

  /** The ancestor. The byte form holds it too: in the partition, or else in the bounds. */
  public @Nullable Key ancestor() {
    return shape.ancestor;
  }

  /** The values of the leading {@link Index#properties()}: at least the whole equality part. */
  public List<@Nullable Object> fixed() {
    return shape.fixed;
  }

  /** The index's sort properties that are not fixed. The ascending key follows them. */
  public List<Sort> sorts() {
    return shape.sorts;
  }

  /** Bounds on the first of the {@link #sorts()}, or on the key if there are none. */
  public Range range() {
    return shape.range;
  }

  /** Whether to read from the last position to the first. Only on a reversible index. */
  public boolean reverse() {
    return reverse;
  }

  /** The most rows wanted; at least 1. */
  public int limit() {
    return limit;
  }

  /** A hint: rows that are {@link Row#sole()} may come with only their keys, and any version. */
  public boolean keysOnly() {
    return keysOnly;
  }

  /** The {@link IndexEntry#partition()} to read; empty in key order. */
  public byte[] partition() {
    return shape.partition;
  }

  /** The bytes with which every position in the range starts: the fixed sort values. */
  public byte[] prefix() {
    return shape.prefix;
  }

  /** The least position still to read. */
  public byte[] lower() {
    return after == null || reverse || resumesByValue()
        ? shape.lower
        : ByteRange.max(shape.lower, OrderedBytes.justAfter(after));
  }

  /** The first position past those still to read. A backend is never given an empty range. */
  public byte[] upper() {
    return after == null || !reverse || resumesByValue()
        ? shape.upper
        : ByteRange.min(shape.upper, after);
  }

  /** Whether no position is left to read. */
  public boolean isEmpty() {
    return Arrays.compareUnsigned(lower(), upper()) >= 0;
  }

  /** Whether a position is still to be read. */
  public boolean includes(byte[] position) {
    return new ByteRange(lower(), upper()).contains(position)
        && (!resumesByValue() || order().compare(position, requireNonNull(after)) > 0);
  }

  /** The order in which this scan reads positions. */
  public Comparator<byte[]> order() {
    Comparator<byte[]> ascending =
        interleaved
            ? Interleaving.order(shape.prefix.length, shape.sorts)
            : Arrays::compareUnsigned;
    return reverse ? ascending.reversed() : ascending;
  }

  /** Where this batch resumes. The {@link #range()} holds as well, wherever this lies. */
  public Optional<Position> after() {
    if (after == null) {
      return Optional.empty();
    }
    OrderedBytes.Reader in = new OrderedBytes.Reader(after, shape.prefix.length);
    List<@Nullable Object> values = new ArrayList<>();
    while (in.offset() < after.length && after[in.offset()] != (byte) 0xFF) {
      if (values.size() == shape.sorts.size()) {
        return Optional.of(new Position(values, in.readPath(shape.kind.namespace())));
      }
      values.add(in.read(shape.sorts.get(values.size()).descending()));
    }
    return Optional.of(new Position(values, null));
  }

  /** The key with which a position in this range ends. */
  public Key keyAt(byte[] position) {
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, shape.prefix.length);
    for (Sort sort : shape.sorts) {
      in.skip(sort.descending());
    }
    return in.readPath(shape.kind.namespace());
  }

  /** Whether the entity has each of the {@link #fixed()} values, alone or in a list. */
  public boolean hasFixedValues(Entity entity) {
    for (int i = 0; i < shape.fixed.size(); i++) {
      Object held = Values.indexed(entity, requireNonNull(shape.index).properties().get(i));
      if (!Values.elements(held).contains(shape.fixed.get(i))) {
        return false;
      }
    }
    return true;
  }

  /**
   * The ascending positions that an entity has in the whole range, wherever this batch resumes;
   * none if it does not match. They follow from its values alone, whatever their marks.
   */
  public List<byte[]> positions(Entity entity) {
    Key key = entity.key();
    if (!KindName.of(key).equals(shape.kind)
        || (shape.ancestor != null && !key.startsWith(shape.ancestor))
        || !hasFixedValues(entity)) {
      return List.of();
    }
    ByteRange whole = new ByteRange(shape.lower, shape.upper);
    List<byte[]> positions = new ArrayList<>();
    for (byte[] position : Combinations.positions(entity, shape.prefix, shape.sorts)) {
      if (whole.contains(position)) {
        positions.add(position);
      }
    }
    positions.sort(Arrays::compareUnsigned);
    return positions;
  }
}
