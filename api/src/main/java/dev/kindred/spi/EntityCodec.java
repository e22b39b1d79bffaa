package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import java.util.List;

/**
 * A compact binary form of a whole entity: its key, every value and every mark. Thread-safe.
 *
 * <p>This is a stored format, and later releases read it. It has no checksum.
 *
 * <pre>
 * bytes  = format number (1), entity
 * entity = flags (1: has a key, 2: partial), [key], layout, a value for each property
 * key    = namespace, count, that many of: kind, then a value that is a long, a string or null
 * layout = length in bytes, then for each property in the entity's order: unindexed (0 or 1), name
 * value  = tag, body
 * </pre>
 *
 * <p>Counts and lengths take seven bits to a byte, low bits first. Text is a length and UTF-8. The
 * tags are 0 null, 1 false, 2 true, 3 long (zigzag, written as a count), 4 double (8 bytes,
 * big-endian), 5 string, 6 bytes, 7 timestamp (microseconds, as a long), 8 key, 9 geo point (two
 * doubles), 10 list (a count and values) and 11 entity.
 */
public final class EntityCodec {
  static final int FORMAT = 1;

  static final int HAS_KEY = 1;
  static final int PARTIAL = 2;

  static final int NULL = 0;
  static final int FALSE = 1;
  static final int TRUE = 2;
  static final int LONG = 3;
  static final int DOUBLE = 4;
  static final int STRING = 5;
  static final int BYTES = 6;
  static final int TIMESTAMP = 7;
  static final int KEY = 8;
  static final int GEO_POINT = 9;
  static final int LIST = 10;
  static final int ENTITY = 11;

  private EntityCodec() {}

  /**
   * The bytes of an entity.
   *
   * @throws InvalidInputException if a string holds a lone surrogate
   */
  public static byte[] encode(Entity entity) {
    return EntityEncoder.encode(entity);
  }

  /**
   * The entity that {@link #encode} was given.
   *
   * @throws StoreException if the bytes are malformed, or in a format that this release lacks
   */
  public static Entity decode(byte[] bytes) {
    return decode(bytes, 0, bytes.length);
  }

  /** As {@link #decode(byte[])}, from part of an array. */
  public static Entity decode(byte[] bytes, int offset, int length) {
    return EntityDecoder.decode(bytes, offset, length);
  }

  /**
   * The longs and doubles that a top-level property holds in entities whose bytes lie end to end.
   * It is much quicker than decoding them.
   */
  public static List<Number> numbers(byte[] entities, String property) {
    return EntityDecoder.numbers(entities, property);
  }
}
