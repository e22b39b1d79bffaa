package dev.kindred.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.EntityLayout;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the format that {@link EntityCodec} describes. */
final class EntityDecoder {
  /** More lists and entities within each other than any entity has. */
  private static final int MAX_DEPTH = 256;

  private static final int MAX_REMEMBERED_BYTES = 2_048;

  @SuppressWarnings("ArrayRecordComponent")
  private record Known(byte[] bytes, EntityLayout layout, int size) {}

  /**
   * Recent layouts by the hash of their bytes, so that entities of one shape share their names.
   * Threads race on it harmlessly, since the elements are immutable.
   */
  private static final @Nullable Known[] LAYOUTS = new Known[256];

  private final byte[] bytes;
  private final ByteBuffer in;

  private EntityDecoder(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.in = ByteBuffer.wrap(bytes, offset, length);
  }

  static Entity decode(byte[] bytes, int offset, int length) {
    EntityDecoder decoder = new EntityDecoder(bytes, offset, length);
    try {
      decoder.format();
      Entity entity = decoder.entity(0);
      check(!decoder.in.hasRemaining());
      return entity;
    } catch (BufferUnderflowException | InvalidInputException e) {
      throw damaged(e);
    }
  }

  static List<Number> numbers(byte[] entities, String property) {
    EntityDecoder decoder = new EntityDecoder(entities, 0, entities.length);
    List<Number> numbers = new ArrayList<>();
    try {
      while (decoder.in.hasRemaining()) {
        decoder.format();
        Known known = decoder.skipToValues();
        int wanted = known.layout.positionOf(property);
        for (int i = 0; i < known.size; i++) {
          if (i != wanted) {
            decoder.skipValue(0);
          } else if (decoder.value(0) instanceof Number number) {
            numbers.add(number);
          }
        }
      }
      return numbers;
    } catch (BufferUnderflowException | InvalidInputException e) {
      throw damaged(e);
    }
  }

  private void format() {
    int format = in.get() & 0xFF;
    if (format != EntityCodec.FORMAT) {
      throw new StoreException(
          "A stored entity is in format "
              + format
              + ", and this release reads format "
              + EntityCodec.FORMAT
              + ". It is damaged, or a later release of Kindred wrote it.");
    }
  }

  private Known skipToValues() {
    if ((in.get() & EntityCodec.HAS_KEY) != 0) {
      skip(length());
      for (int elements = length(); elements > 0; elements--) {
        skip(length());
        skipValue(0);
      }
    }
    return layout();
  }

  /** Passes over a value, without making it if it can be large. */
  private void skipValue(int depth) {
    check(depth < MAX_DEPTH);
    int nested = 0;
    switch (in.get()) {
      case EntityCodec.STRING, EntityCodec.BYTES -> skip(length());
      case EntityCodec.LONG, EntityCodec.TIMESTAMP -> count();
      case EntityCodec.LIST -> nested = length();
      case EntityCodec.ENTITY -> nested = skipToValues().size;
      default -> {
        in.position(in.position() - 1);
        value(depth);
      }
    }
    for (; nested > 0; nested--) {
      skipValue(depth + 1);
    }
  }

  private Entity entity(int depth) {
    int flags = in.get();
    check((flags & ~(EntityCodec.HAS_KEY | EntityCodec.PARTIAL)) == 0);
    Key key = (flags & EntityCodec.HAS_KEY) == 0 ? null : key();
    Known known = layout();
    Entity entity = known.layout.entity(key, values(known.size, depth));
    return (flags & EntityCodec.PARTIAL) == 0 ? entity : Access.MODEL.asPartial(entity);
  }

  private Known layout() {
    int length = length();
    int start = in.position();
    int end = start + length;
    int slot = length;
    for (int i = start; i < end; i++) {
      slot = slot * 31 + bytes[i];
    }
    slot &= LAYOUTS.length - 1;
    Known known = LAYOUTS[slot];
    if (known != null && Arrays.equals(known.bytes, 0, known.bytes.length, bytes, start, end)) {
      in.position(end);
      return known;
    }
    List<String> names = new ArrayList<>();
    Set<String> unindexed = new HashSet<>();
    while (in.position() < end) {
      int mark = in.get();
      check(mark == 0 || mark == 1);
      String name = text();
      names.add(name);
      if (mark == 1) {
        unindexed.add(name);
      }
    }
    EntityLayout layout = EntityLayout.of(names, unindexed);
    check(in.position() == end && layout.names().equals(names));
    known = new Known(Arrays.copyOfRange(bytes, start, end), layout, names.size());
    if (length <= MAX_REMEMBERED_BYTES) {
      LAYOUTS[slot] = known;
    }
    return known;
  }

  private Key key() {
    String namespace = text();
    int elements = length();
    check(elements > 0);
    Key key = element(null).inNamespace(namespace);
    for (int i = 1; i < elements; i++) {
      key = element(key);
    }
    return key;
  }

  private Key element(@Nullable Key parent) {
    String kind = text();
    return switch (in.get()) {
      case EntityCodec.LONG ->
          parent == null ? Key.of(kind, signed()) : parent.child(kind, signed());
      case EntityCodec.STRING -> parent == null ? Key.of(kind, text()) : parent.child(kind, text());
      case EntityCodec.NULL -> parent == null ? Key.incomplete(kind) : parent.incompleteChild(kind);
      default -> throw damaged(null);
    };
  }

  private @Nullable Object[] values(int count, int depth) {
    check(depth < MAX_DEPTH);
    @Nullable Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      values[i] = value(depth + 1);
    }
    return values;
  }

  private @Nullable Object value(int depth) {
    return switch (in.get()) {
      case EntityCodec.NULL -> null;
      case EntityCodec.FALSE -> false;
      case EntityCodec.TRUE -> true;
      case EntityCodec.LONG -> signed();
      case EntityCodec.DOUBLE -> in.getDouble();
      case EntityCodec.STRING -> text();
      case EntityCodec.BYTES -> blob();
      case EntityCodec.TIMESTAMP -> Instant.EPOCH.plus(signed(), ChronoUnit.MICROS);
      case EntityCodec.KEY -> key();
      case EntityCodec.GEO_POINT -> new GeoPoint(in.getDouble(), in.getDouble());
      case EntityCodec.LIST -> Arrays.asList(values(length(), depth));
      case EntityCodec.ENTITY -> entity(depth);
      default -> throw damaged(null);
    };
  }

  private String text() {
    int length = length();
    return new String(bytes, skip(length), length, UTF_8);
  }

  private Blob blob() {
    int length = length();
    return Blob.of(ByteBuffer.wrap(bytes, skip(length), length));
  }

  /** Passes over so many bytes, and returns where they start. */
  private int skip(int length) {
    int start = in.position();
    in.position(start + length);
    return start;
  }

  /** A count of things that each take at least one of the remaining bytes. */
  private int length() {
    long length = count();
    check(length >= 0 && length <= in.remaining());
    return (int) length;
  }

  private long signed() {
    long zigzag = count();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  private long count() {
    long number = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int b = in.get();
      number |= (b & 0x7FL) << shift;
      if (b >= 0) {
        return number;
      }
    }
    throw damaged(null);
  }

  private static void check(boolean wellFormed) {
    if (!wellFormed) {
      throw damaged(null);
    }
  }

  private static StoreException damaged(@Nullable Throwable cause) {
    return new StoreException("The bytes of a stored entity are damaged", cause);
  }
}
