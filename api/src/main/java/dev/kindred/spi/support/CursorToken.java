package dev.kindred.spi.support;

import dev.kindred.InvalidCursorException;
import dev.kindred.InvalidInputException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.function.LongFunction;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * What a cursor holds. A token is URL-safe Base64 of the format, a body, and a CRC-32 of both.
 *
 * <p>In format 1 the body is the content: the direction, the query's fingerprint, the ordinal and
 * the position. In format 2 it is the id of a {@link CursorSeal}, and the content under that seal.
 *
 * @param ordinal how many results lie before the cursor
 */
@SuppressWarnings("ArrayRecordComponent")
public record CursorToken(long fingerprint, boolean backward, long ordinal, byte[] position) {
  private static final byte PLAIN = 1;
  private static final byte SEALED = 2;
  private static final int HEADER = 17;
  private static final int MAX_LENGTH = 32_768;

  /** The token, which anyone can read if there is no seal. */
  public String encode(@Nullable CursorSeal seal) {
    byte[] content =
        ByteBuffer.allocate(HEADER + position.length)
            .put((byte) (backward ? 1 : 0))
            .putLong(fingerprint)
            .putLong(ordinal)
            .put(position)
            .array();
    ByteBuffer out;
    if (seal == null) {
      out = ByteBuffer.allocate(1 + content.length + Integer.BYTES).put(PLAIN).put(content);
    } else {
      byte[] sealed = seal.seal(content);
      out =
          ByteBuffer.allocate(1 + Long.BYTES + sealed.length + Integer.BYTES)
              .put(SEALED)
              .putLong(seal.id())
              .put(sealed);
    }
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(out.putInt(checksum(out.array())).array());
  }

  /** Reads a token, whose seal the function finds by its id. */
  public static CursorToken decode(String token, LongFunction<CursorSeal> seals) {
    ByteBuffer in = check(token);
    CursorSeal seal = in.get() == SEALED ? seals.apply(in.getLong()) : null;
    byte[] content = seal == null ? rest(in) : seal.open(rest(in));
    if (content == null) {
      throw malformed("it has been altered");
    }
    in = ByteBuffer.wrap(content);
    boolean backward = in.get() != 0;
    long fingerprint = in.getLong();
    long ordinal = in.getLong();
    if (ordinal < 0) {
      throw malformed("it is damaged or cut short");
    }
    return new CursorToken(fingerprint, backward, ordinal, rest(in));
  }

  /**
   * Refuses a token that is no cursor, as far as that shows without a secret. Returns its format
   * and body.
   */
  public static ByteBuffer check(String token) {
    if (token.length() > MAX_LENGTH) {
      throw malformed("it is too long");
    }
    byte[] bytes;
    try {
      bytes = Base64.getUrlDecoder().decode(token);
    } catch (IllegalArgumentException e) {
      throw malformed("it is not URL-safe Base64");
    }
    int end = bytes.length - Integer.BYTES;
    if (end <= 1 + HEADER || ByteBuffer.wrap(bytes).getInt(end) != checksum(bytes)) {
      throw malformed("it is damaged or cut short");
    } else if (bytes[0] != PLAIN && bytes[0] != SEALED) {
      throw malformed("its format " + bytes[0] + " needs a newer Kindred");
    }
    return ByteBuffer.wrap(bytes, 0, end);
  }

  /** Whether a token is in format 1, the only one that the first release made. */
  public static boolean isPlain(String token) {
    return check(token).get() == PLAIN;
  }

  public static InvalidInputException malformed(String reason) {
    return new InvalidCursorException("Malformed cursor: " + reason);
  }

  private static byte[] rest(ByteBuffer in) {
    byte[] rest = new byte[in.remaining()];
    in.get(rest);
    return rest;
  }

  private static int checksum(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length - Integer.BYTES);
    return (int) crc.getValue();
  }
}
