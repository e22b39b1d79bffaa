package dev.kindred.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Blob;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Sort;
import dev.kindred.ValueType;
import dev.kindred.spi.support.Values;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes values and keys as bytes whose unsigned order is Kindred's order. Backends store these
 * bytes and cursors hold them, so this is a stored format: number 1.
 *
 * <p>A value is a type tag and a body, and is never a prefix of another; a descending one has every
 * bit inverted. No value or path starts with 0xFF, so a prefix followed by 0xFF lies past all that
 * starts with the prefix.
 */
public final class OrderedBytes {
  private static final int NULL = 0x10;
  private static final int LONG = 0x20;
  private static final int TIMESTAMP = 0x30;
  private static final int BOOLEAN = 0x40;
  private static final int BYTES = 0x50;
  private static final int STRING = 0x60;
  private static final int DOUBLE = 0x70;
  private static final int GEO_POINT = 0x80;
  private static final int KEY = 0x90;
  private static final int ID = 1;
  private static final int NAME = 2;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] bytes = new byte[64];
  private int size;

  /** The path of a key, without its namespace. That of a parent is a prefix of its children's. */
  public static byte[] path(Key key) {
    return new OrderedBytes().writePath(key).toByteArray();
  }

  /** The key of a {@link #path}. */
  public static Key key(String namespace, byte[] path) {
    return new Reader(path, 0).readPath(namespace);
  }

  /** The least byte string greater than the given one. */
  public static byte[] justAfter(byte[] position) {
    return Arrays.copyOf(position, position.length + 1);
  }

  /** A byte string past every position that starts with the given whole values or path. */
  public static byte[] pastPrefix(byte[] prefix) {
    return pastPrefix(prefix, prefix.length);
  }

  private static byte[] pastPrefix(byte[] bytes, int length) {
    byte[] past = Arrays.copyOf(bytes, length + 1);
    past[length] = (byte) 0xFF;
    return past;
  }

  /** A byte string past every position that starts as this one does, up to so many more values. */
  public static byte[] pastValues(byte[] position, int offset, List<Sort> sorts, int values) {
    Reader in = new Reader(position, offset);
    for (int i = 0; i < values; i++) {
      in.skip(sorts.get(i).descending());
    }
    return pastPrefix(position, in.offset());
  }

  /** Appends a value, which cannot be a list or an entity. */
  public OrderedBytes write(@Nullable Object value, boolean descending) {
    int start = size;
    if (value instanceof String text) {
      put(STRING).putText(text);
    } else if (value instanceof Long number) {
      put(LONG).putLong(number);
    } else if (value instanceof Instant instant) {
      put(TIMESTAMP).putLong(Values.toMicros(instant));
    } else if (value instanceof Double number) {
      put(DOUBLE).putDouble(number);
    } else if (value instanceof Boolean flag) {
      put(BOOLEAN).put(flag ? 1 : 0);
    } else if (value instanceof Key key) {
      put(KEY).putText(key.namespace()).writePath(key).put(0);
    } else if (value instanceof Blob blob) {
      put(BYTES).putBlob(blob.asByteBuffer());
    } else if (value instanceof GeoPoint point) {
      put(GEO_POINT).putDouble(point.latitude()).putDouble(point.longitude());
    } else if (value == null) {
      put(NULL);
    } else {
      throw new IllegalArgumentException(ValueType.of(value) + " has no order");
    }
    for (int i = start; descending && i < size; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    return this;
  }

  /** Appends the {@link #path} of a key. */
  public OrderedBytes writePath(Key key) {
    Key parent = key.parent().orElse(null);
    if (parent != null) {
      writePath(parent);
    }
    putText(key.kind());
    return key.hasName() ? put(NAME).putText(key.name()) : put(ID).putLong(key.id());
  }

  /** Appends bytes that are already ordered. */
  public OrderedBytes writeRaw(byte[] source, int from, int to) {
    reserve(to - from);
    System.arraycopy(source, from, bytes, size, to - from);
    size += to - from;
    return this;
  }

  public int size() {
    return size;
  }

  /** Forgets all after the first {@code length} bytes. */
  public OrderedBytes truncate(int length) {
    size = length;
    return this;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, size * 2));
    }
  }

  private OrderedBytes put(int b) {
    reserve(1);
    bytes[size++] = (byte) b;
    return this;
  }

  private OrderedBytes putLong(long value) {
    reserve(8);
    LONGS.set(bytes, size, value ^ Long.MIN_VALUE);
    size += 8;
    return this;
  }

  private OrderedBytes putDouble(double value) {
    return putLong(sortable(Double.doubleToLongBits(value)));
  }

  /** Maps a double's bits to a long of the same order, and back. */
  private static long sortable(long bits) {
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  /**
   * UTF-8 never uses 0xFF, so adding 1 to each byte frees 0 as the terminator at no cost in size.
   */
  private OrderedBytes putText(String text) {
    int ascii = 0;
    reserve(text.length());
    for (; ascii < text.length() && text.charAt(ascii) < 0x80; ascii++) {
      bytes[size + ascii] = (byte) (text.charAt(ascii) + 1);
    }
    size += ascii;
    if (ascii == text.length()) {
      return put(0);
    }
    byte[] utf8 = text.substring(ascii).getBytes(UTF_8);
    reserve(utf8.length + 1);
    for (byte b : utf8) {
      bytes[size++] = (byte) (b + 1);
    }
    return put(0);
  }

  /** Seven bits to a byte, with the top bit set: a fixed 8/7 growth whatever the content. */
  private void putBlob(ByteBuffer blob) {
    int pending = 0;
    int bits = 0;
    while (blob.hasRemaining()) {
      pending = (pending << 8) | (blob.get() & 0xFF);
      for (bits += 8; bits >= 7; bits -= 7) {
        put(0x80 | (pending >> (bits - 7)));
      }
    }
    if (bits > 0) {
      put(0x80 | (pending << (7 - bits)));
    }
    put(0);
  }

  /** Reads back what was written. Malformed bytes raise {@link InvalidInputException}. */
  public static final class Reader {
    private final byte[] bytes;
    private int at;
    private int invert;

    public Reader(byte[] bytes, int offset) {
      this.bytes = bytes;
      this.at = offset;
    }

    /** Where the next read starts. */
    public int offset() {
      return at;
    }

    /** Reads one value. */
    public @Nullable Object read(boolean descending) {
      invert = descending ? 0xFF : 0;
      Object value =
          switch (take()) {
            case NULL -> null;
            case LONG -> takeLong();
            case TIMESTAMP ->
                Values.normalize(
                    Instant.EPOCH.plus(takeLong(), ChronoUnit.MICROS), "of a position");
            case BOOLEAN -> take() != 0;
            case BYTES -> takeBlob();
            case STRING -> takeText();
            case DOUBLE -> takeDouble();
            case GEO_POINT -> new GeoPoint(takeDouble(), takeDouble());
            case KEY -> takeKey();
            default -> throw malformed();
          };
      invert = 0;
      return value;
    }

    /** Passes over one value. */
    public void skip(boolean descending) {
      invert = descending ? 0xFF : 0;
      if (at < bytes.length && ((bytes[at] & 0xFF) ^ invert) == STRING) {
        at += run();
        take();
        invert = 0;
      } else {
        read(descending);
      }
    }

    /** Reads a path that runs to the end of the bytes or to an terminator. */
    public Key readPath(String namespace) {
      Key key = null;
      do {
        String kind = takeText();
        key = key == null ? Key.incomplete(kind).inNamespace(namespace) : key.incompleteChild(kind);
        key =
            switch (take()) {
              case ID -> key.withId(takeLong());
              case NAME -> key.withName(takeText());
              default -> throw malformed();
            };
      } while (at < bytes.length && (bytes[at] & 0xFF) != invert);
      return key;
    }

    private Key takeKey() {
      Key key = readPath(takeText());
      take();
      return key;
    }

    private int take() {
      if (at >= bytes.length) {
        throw malformed();
      }
      return (bytes[at++] & 0xFF) ^ invert;
    }

    private long takeLong() {
      long value = 0;
      for (int i = 0; i < 8; i++) {
        value = (value << 8) | take();
      }
      return value ^ Long.MIN_VALUE;
    }

    private double takeDouble() {
      return Double.longBitsToDouble(sortable(takeLong()));
    }

    /** The number of bytes before the next terminator. */
    private int run() {
      int end = at;
      while (end < bytes.length && (bytes[end] & 0xFF) != invert) {
        end++;
      }
      return end - at;
    }

    private String takeText() {
      byte[] utf8 = new byte[run()];
      for (int i = 0; i < utf8.length; i++) {
        utf8[i] = (byte) (take() - 1);
      }
      take();
      return new String(utf8, UTF_8);
    }

    private Blob takeBlob() {
      ByteBuffer out = ByteBuffer.allocate(run());
      int pending = 0;
      int bits = 0;
      for (int b = take(); b != 0; b = take()) {
        pending = (pending << 7) | (b & 0x7F);
        bits += 7;
        if (bits >= 8) {
          bits -= 8;
          out.put((byte) (pending >> bits));
        }
      }
      return Blob.of(out.flip());
    }

    private static InvalidInputException malformed() {
      return new InvalidInputException("The bytes do not hold a position");
    }
  }
}
