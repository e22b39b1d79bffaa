package dev.kindred.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.EntityJson;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Range;
import dev.kindred.spi.support.Text;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How keys, entries and entities are spelled in the tables. A stored format: number 1. */
final class Layout {
  private static final int PLAIN_KIND_BYTES = 128;
  private static final int PLAIN_PARTITION_BYTES = 64;
  private static final byte HASHED = (byte) 0xFE;

  /** More than the id of any key that can be written, and less than a B-tree takes. */
  private static final int ID_BYTES = 2_600;

  private static final String NUL = "\\u0000";

  /** In JSON text, an escaped NUL, or an escaped backslash, which may hide what looks like one. */
  private static final Pattern ESCAPE = Pattern.compile("\\\\(\\\\|u0000)");

  private Layout() {}

  /** A kind as the tables name it. One that is long or holds NUL is hashed to a reserved name. */
  static String kind(String kind) {
    return kind.indexOf('\0') < 0 && Text.utf8Length(kind) <= PLAIN_KIND_BYTES
        ? kind
        : "__" + Text.digest(kind.getBytes(UTF_8)) + "__";
  }

  /** The bytes with which the ids of a kind start; the path follows. */
  static byte[] prefix(KindName kind) {
    return (kind(kind.kind()) + '\0' + kind.namespace() + '\0').getBytes(UTF_8);
  }

  /** A key that is too long to be written still gets an id of its own, which can be locked. */
  static byte[] id(Key key) {
    byte[] prefix = prefix(KindName.of(key));
    byte[] id = join(prefix, OrderedBytes.path(key));
    return id.length <= ID_BYTES ? id : join(prefix, Text.digest(id).getBytes(UTF_8));
  }

  static Key key(byte[] id) {
    String[] names = new String(id, UTF_8).split("\0", 3);
    int path = Text.utf8Length(names[0]) + names[1].length() + 2;
    return OrderedBytes.key(names[1], Arrays.copyOfRange(id, path, id.length));
  }

  /** The bytes with which the entries of an index start. */
  static byte[] prefix(Index index) {
    return HexFormat.of().parseHex(index.id());
  }

  /** The bytes with which the ids or entries of a range start; the position follows. */
  static byte[] prefix(Range range) {
    Index index = range.index();
    return index == null
        ? prefix(range.kind())
        : prefix(index, range.kind().namespace(), range.partition());
  }

  private static byte[] prefix(Index index, String namespace, byte[] partition) {
    byte[] scope = join((namespace + '\0').getBytes(UTF_8), partition);
    return scope.length <= PLAIN_PARTITION_BYTES
        ? join(prefix(index), new byte[] {(byte) scope.length}, scope)
        : join(prefix(index), new byte[] {HASHED}, HexFormat.of().parseHex(Text.digest(scope)));
  }

  /** The entries of a mutation, as the text of an array for the column of that name. */
  static String entries(Mutation mutation) {
    StringJoiner array = new StringJoiner(",", "{", "}");
    for (IndexEntry entry : mutation.entries()) {
      byte[] sole = {(byte) (entry.sole() ? 1 : 0)};
      byte[] prefix = prefix(entry.index(), mutation.key().namespace(), entry.partition());
      array.add("\\\\x" + HexFormat.of().formatHex(join(sole, prefix, entry.position())));
    }
    return array.toString();
  }

  /** JSON text that jsonb takes: the same, with U+FFFD for each NUL. */
  static String withoutNul(String json) {
    return !json.contains(NUL)
        ? json
        : ESCAPE.matcher(json).replaceAll(escape -> escape.group().equals(NUL) ? "\uFFFD" : "$0");
  }

  static Entity entity(@Nullable String json, Key key) {
    if (json == null) {
      throw new StoreException(
          "An index names " + key + ", whose row was deleted by hand. Drop and rebuild the index.");
    }
    try {
      return EntityJson.read(json, key);
    } catch (InvalidInputException e) {
      throw new StoreException("The row of " + key + " cannot be read: " + e.getMessage(), e);
    }
  }

  static byte[] join(byte[]... parts) {
    int length = 0;
    for (byte[] part : parts) {
      length += part.length;
    }
    ByteBuffer joined = ByteBuffer.allocate(length);
    for (byte[] part : parts) {
      joined.put(part);
    }
    return joined.array();
  }
}
