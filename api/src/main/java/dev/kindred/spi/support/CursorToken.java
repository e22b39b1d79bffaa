package dev.kindred.spi.support;

import dev.kindred.InvalidInputException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32;

/**
 * What a cursor holds. Format 1, in URL-safe Base64: the format, the direction, the query's
 * fingerprint, the ordinal, the position, and a CRC-32 of all those.
 *
 * @param ordinal how many results lie before the cursor
 */
@SuppressWarnings("ArrayRecordComponent")
public record CursorToken(long fingerprint, boolean backward, long ordinal, byte[] position) {
  private static final byte FORMAT = 1;
  private static final int HEADER = 18;
  private static final int MAX_LENGTH = 32_768;

  public String encode() {
    ByteBuffer out = ByteBuffer.allocate(HEADER + position.length + 4);
    out.put(FORMAT)
        .put((byte) (backward ? 1 : 0))
        .putLong(fingerprint)
        .putLong(ordinal)
        .put(position);
    out.putInt(checksum(out.array()));
    return Base64.getUrlEncoder().withoutPadding().encodeToString(out.array());
  }

  public static CursorToken decode(String token) {
    if (token.length() > MAX_LENGTH) {
      throw malformed("it is too long");
    }
    byte[] bytes;
    try {
      bytes = Base64.getUrlDecoder().decode(token);
    } catch (IllegalArgumentException e) {
      throw malformed("it is not URL-safe Base64");
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    if (bytes.length <= HEADER + 4
        || in.getInt(bytes.length - 4) != checksum(bytes)
        || in.getLong(10) < 0) {
      throw malformed("it is damaged or cut short");
    }
    if (bytes[0] != FORMAT) {
      throw malformed("its format " + bytes[0] + " needs a newer Kindred");
    }
    return new CursorToken(
        in.getLong(2),
        bytes[1] != 0,
        in.getLong(10),
        Arrays.copyOfRange(bytes, HEADER, bytes.length - 4));
  }

  public static InvalidInputException malformed(String reason) {
    return new InvalidInputException("Malformed cursor: " + reason);
  }

  private static int checksum(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, bytes.length - 4);
    return (int) crc.getValue();
  }
}
