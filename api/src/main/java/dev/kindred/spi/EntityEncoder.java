package dev.kindred.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.support.EntityLayout;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the format that {@link EntityCodec} describes. */
final class EntityEncoder {
  private byte[] bytes = new byte[512];
  private int size;

  private EntityEncoder() {}

  static byte[] encode(Entity entity) {
    EntityEncoder out = new EntityEncoder().put(EntityCodec.FORMAT);
    out.entity(entity);
    return Arrays.copyOf(out.bytes, out.size);
  }

  private void entity(Entity entity) {
    put(
        (entity.hasKey() ? EntityCodec.HAS_KEY : 0)
            | (entity.isPartial() ? EntityCodec.PARTIAL : 0));
    if (entity.hasKey()) {
      key(entity.key());
    }
    int layoutStart = size;
    for (int i = 0; i < entity.size(); i++) {
      put(EntityLayout.isUnindexedAt(entity, i) ? 1 : 0).text(EntityLayout.nameAt(entity, i));
    }
    byte[] layout = Arrays.copyOfRange(bytes, layoutStart, size);
    size = layoutStart;
    sized(layout);
    for (int i = 0; i < entity.size(); i++) {
      value(EntityLayout.valueAt(entity, i), EntityLayout.nameAt(entity, i));
    }
  }

  private void key(Key key) {
    List<Key> path = key.path();
    text(key.namespace());
    count(path.size());
    for (Key element : path) {
      text(element.kind());
      if (element.hasName()) {
        put(EntityCodec.STRING).text(element.name());
      } else if (element.hasId()) {
        put(EntityCodec.LONG).signed(element.id());
      } else {
        put(EntityCodec.NULL);
      }
    }
  }

  private void value(@Nullable Object value, String property) {
    if (value instanceof String text) {
      if (Text.utf8Length(text) < 0) {
        throw new InvalidInputException(
            "Property " + property + " holds a lone surrogate, which UTF-8 cannot store");
      }
      put(EntityCodec.STRING).text(text);
    } else if (value instanceof Long number) {
      put(EntityCodec.LONG).signed(number);
    } else if (value instanceof Instant instant) {
      put(EntityCodec.TIMESTAMP).signed(Values.toMicros(instant));
    } else if (value instanceof Double number) {
      put(EntityCodec.DOUBLE).real(number);
    } else if (value instanceof Boolean flag) {
      put(flag ? EntityCodec.TRUE : EntityCodec.FALSE);
    } else if (value == null) {
      put(EntityCodec.NULL);
    } else if (value instanceof Key key) {
      put(EntityCodec.KEY).key(key);
    } else if (value instanceof Blob blob) {
      put(EntityCodec.BYTES).sized(blob.toByteArray());
    } else if (value instanceof GeoPoint point) {
      put(EntityCodec.GEO_POINT).real(point.latitude());
      real(point.longitude());
    } else if (value instanceof Entity embedded) {
      put(EntityCodec.ENTITY).entity(embedded);
    } else {
      List<?> list = (List<?>) value;
      put(EntityCodec.LIST).count(list.size());
      list.forEach(element -> value(element, property));
    }
  }

  private void text(String text) {
    sized(text.getBytes(UTF_8));
  }

  private void sized(byte[] content) {
    count(content.length);
    reserve(content.length);
    System.arraycopy(content, 0, bytes, size, content.length);
    size += content.length;
  }

  private void real(double number) {
    long bits = Double.doubleToRawLongBits(number);
    for (int shift = 56; shift >= 0; shift -= 8) {
      put((int) (bits >>> shift));
    }
  }

  private void signed(long number) {
    count((number << 1) ^ (number >> 63));
  }

  private void count(long number) {
    long rest = number;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      put((int) rest | 0x80);
    }
    put((int) rest);
  }

  private EntityEncoder put(int b) {
    reserve(1);
    bytes[size++] = (byte) b;
    return this;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, size + Math.max(more, size));
    }
  }
}
