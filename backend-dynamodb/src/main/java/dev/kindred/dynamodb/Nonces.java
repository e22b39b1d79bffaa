package dev.kindred.dynamodb;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Pattern;

/**
 * Makes versions: the format number, a token of 66 random bits, and as many characters again. Those
 * are the token of the replaced version if the writer knew it, and else random too. So a stored
 * version shows that two writes have been applied, which tells a writer in doubt what happened.
 */
final class Nonces {
  static final char FORMAT = '1';

  /** The characters of a version that its index rows carry. */
  static final int TOKEN_LENGTH = 11;

  private static final Pattern VERSION = Pattern.compile(FORMAT + "[\\w-]{22}");
  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

  /** Not a seeded generator: clones of one process image would all draw the same versions. */
  private static final SecureRandom RANDOM = new SecureRandom();

  private Nonces() {}

  static String next() {
    return of(RANDOM.nextLong(), RANDOM.nextLong());
  }

  static String of(long high, long low) {
    return FORMAT
        + BASE64.encodeToString(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
  }

  /** A fresh version, for a write that is applied only over the replaced one. */
  static String replacing(String replaced, String fresh) {
    return FORMAT + token(fresh) + token(replaced);
  }

  /** Whether this backend could have issued the version. */
  static boolean isVersion(String token) {
    return VERSION.matcher(token).matches();
  }

  static String token(String version) {
    return version.substring(1, 1 + TOKEN_LENGTH);
  }
}
