package dev.kindred.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Blob;
import dev.kindred.Sort;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order of a server that sorts a timestamp as the long of its microseconds, and a string as the
 * blob of its UTF-8 bytes. See {@link Traits#interleavesTypes(KindName, Call)}.
 */
public final class Interleaving {
  private Interleaving() {}

  /** The value in whose place this one sorts. */
  public static @Nullable Object sortsAs(@Nullable Object value) {
    if (value instanceof Instant instant) {
      return Values.toMicros(instant);
    }
    return value instanceof String text ? Blob.of(text.getBytes(UTF_8)) : value;
  }

  /** The ascending order of positions whose values, under the sorts, start at an offset. */
  public static Comparator<byte[]> order(int offset, List<Sort> sorts) {
    return Comparator.comparing(
        position -> rewrite(position, offset, sorts), Arrays::compareUnsigned);
  }

  private static byte[] rewrite(byte[] position, int offset, List<Sort> sorts) {
    OrderedBytes.Reader in = new OrderedBytes.Reader(position, offset);
    OrderedBytes out = new OrderedBytes();
    for (int i = 0; i < sorts.size() && hasValue(position, in.offset()); i++) {
      boolean descending = sorts.get(i).descending();
      out.write(sortsAs(in.read(descending)), descending);
    }
    return out.writeRaw(position, in.offset(), position.length).toByteArray();
  }

  /**
   * Whether a position, which may end early or in the byte 0xFF past its prefix, goes on at an
   * offset.
   */
  public static boolean hasValue(byte[] position, int offset) {
    return offset < position.length && position[offset] != (byte) 0xFF;
  }
}
