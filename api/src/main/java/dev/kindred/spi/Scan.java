package dev.kindred.spi;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One batch of a {@link Range}: where it starts, which way it goes and how much it may hold. Begin
 * with {@link Range#scan()}. Immutable; do not change the arrays.
 */
public final class Scan {
  /** The bound in bytes of a scan that names none. */
  public static final int BYTES = 4 << 20;

  /**
   * A way in which a backend whose entries are never stale may leave out rows. It need not take it.
   */
  public sealed interface Shortcut {}

  /** Only so many leading sorts matter. The scan is forward, and may go on past a row's repeats. */
  public record Distinct(int sorts) implements Shortcut {
    /** The least position past all that share with this one the values that matter. */
    public byte[] pastRepeats(Range range, byte[] position) {
      return OrderedBytes.pastValues(position, range.prefix().length, range.sorts(), sorts);
    }
  }

  /**
   * The first so many rows are not wanted, whatever the limit: see {@link ScanResult#skippedTo}.
   */
  public record Skip(long rows) implements Shortcut {}

  /** Only the numbers in one top-level property are wanted: see {@link ScanResult#numbersUpTo}. */
  public record Numbers(String property) implements Shortcut {}

  private final Range range;

  // Set only on a fresh copy.
  private byte @Nullable [] after;
  private int limit = 100;
  private int bytes = BYTES;
  private boolean backward;
  private boolean keysOnly;
  private @Nullable List<String> properties;
  private @Nullable Shortcut shortcut;

  Scan(Range range) {
    this.range = range;
  }

  private Scan with(Consumer<Scan> change) {
    Scan copy = new Scan(range);
    copy.after = after;
    copy.limit = limit;
    copy.bytes = bytes;
    copy.backward = backward;
    copy.keysOnly = keysOnly;
    copy.properties = properties;
    copy.shortcut = shortcut;

    change.accept(copy);
    return copy;
  }

  public Range range() {
    return range;
  }

  /** The batch from past a position, or from the start with null, of up to so many rows. */
  public Scan batch(byte @Nullable [] after, int limit) {
    return with(
        copy -> {
          copy.after = after;
          copy.limit = limit;
        });
  }

  /** The position past which this batch starts; null at the start of the range. */
  public byte @Nullable [] after() {
    return after;
  }

  /** The most rows wanted; at least 1. */
  public int limit() {
    return limit;
  }

  /** This batch with another bound in bytes: see {@link #isFull}. */
  public Scan within(int bytes) {
    return with(copy -> copy.bytes = Math.max(1, bytes));
  }

  /** The bound in bytes, for a server that can apply it as {@link #isFull} does. */
  public int bytes() {
    return bytes;
  }

  /**
   * Whether a backend that has so many rows, whose entities take so many bytes, must stop. The row
   * that crosses the bound is still returned, so an entity of any size can be read. The bytes are
   * the {@link Row#bytes()}, or those of the stored form before any compression.
   */
  public boolean isFull(int rows, long bytes) {
    return rows >= limit || bytes >= this.bytes;
  }

  /** Reads from the last position to the first. The range must be {@link Range#isReversible()}. */
  public Scan backward() {
    if (!range.isReversible()) {
      throw new IllegalArgumentException("Only a reversible index can be read backward");
    }
    return with(copy -> copy.backward = true);
  }

  public boolean isBackward() {
    return backward;
  }

  /** A hint: rows that are {@link Row#sole()} may come with only their keys, and any version. */
  public Scan keysOnly() {
    return with(copy -> copy.keysOnly = true);
  }

  public boolean isKeysOnly() {
    return keysOnly;
  }

  /**
   * A hint, like {@link #keysOnly}: rows that are sole may come with only these properties or
   * paths, and any version.
   */
  public Scan onlyProperties(List<String> properties) {
    return with(copy -> copy.properties = properties);
  }

  /** The properties that are wanted; null for all. */
  public @Nullable List<String> properties() {
    return properties;
  }

  /**
   * This scan for whole entities, each one of them. A layer that drops or adds rows asks for this.
   */
  public Scan withoutHints() {
    return with(
        copy -> {
          copy.keysOnly = false;
          copy.properties = null;
          copy.shortcut = null;
        });
  }

  /** A hint that offers the backend a shortcut. */
  public Scan offering(Shortcut shortcut) {
    return with(copy -> copy.shortcut = shortcut);
  }

  public @Nullable Shortcut shortcut() {
    return shortcut;
  }

  /** The least position still to read. */
  public byte[] lower() {
    return after == null || backward || resumesByValue()
        ? range.bytes.lower()
        : ByteRange.max(range.bytes.lower(), OrderedBytes.justAfter(after));
  }

  /** The first position past those still to read. A backend is never given an empty scan. */
  public byte[] upper() {
    return after == null || !backward || resumesByValue()
        ? range.bytes.upper()
        : ByteRange.min(range.bytes.upper(), after);
  }

  /** Whether no position is left to read. */
  public boolean isEmpty() {
    return Arrays.compareUnsigned(lower(), upper()) >= 0;
  }

  /** Whether a position is still to be read. */
  public boolean includes(byte[] position) {
    return range.bytes.contains(position)
        && (after == null || order().compare(position, after) > 0);
  }

  /** The order in which this scan reads positions. */
  public Comparator<byte[]> order() {
    Comparator<byte[]> ascending =
        range.interleaved
            ? Interleaving.order(range.prefix().length, range.sorts())
            : Arrays::compareUnsigned;
    return backward ? ascending.reversed() : ascending;
  }

  private boolean resumesByValue() {
    return range.interleaved
        && after != null
        && Interleaving.hasValue(after, range.prefix().length);
  }
}
