package dev.kindred.spi.support;

import dev.kindred.InvalidInputException;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Rules on the strings that serve as names. */
public final class Text {
  private static final Pattern NAMESPACE = Pattern.compile("[0-9A-Za-z._-]{0,100}");

  private Text() {}

  /** The length in UTF-8, or -1 if the text holds a lone surrogate. */
  public static int utf8Length(String text) {
    int length = text.length();
    int bytes = length;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      if (c < 0x80) {
        continue;
      }
      bytes += c < 0x800 ? 1 : 2;
      if (Character.isSurrogate(c)
          && (Character.isLowSurrogate(c)
              || ++i == length
              || !Character.isLowSurrogate(text.charAt(i)))) {
        return -1;
      }
    }
    return bytes;
  }

  /** Checks a kind, key name or property name, and returns its length in UTF-8. */
  public static int checkName(String what, @Nullable String name) {
    if (name == null || name.isEmpty()) {
      throw new InvalidInputException("A " + what + " cannot be null or empty");
    }
    int bytes = utf8Length(name);
    if (bytes < 0) {
      throw new InvalidInputException(
          "The " + what + " holds a lone surrogate, which UTF-8 cannot store");
    }
    if (bytes > Limits.NAME_BYTES) {
      throw new LimitExceededException(
          format(
              "The %s %s takes %,d bytes; the limit is %,d. Use a shorter one, such as its hash.",
              what, quote(abbreviate(name)), bytes, Limits.NAME_BYTES));
    }
    return bytes;
  }

  /** Whether Datastore keeps the name for itself. */
  public static boolean isReserved(String name) {
    return name.length() >= 4 && name.startsWith("__") && name.endsWith("__");
  }

  /** The error for a name that {@link #isReserved}. */
  public static InvalidInputException reserved(String what, String name) {
    return new InvalidInputException(
        "The "
            + what
            + " "
            + quote(abbreviate(name))
            + " is reserved: names cannot both begin and end with two underscores");
  }

  /** Checks a namespace and returns it. */
  public static String checkNamespace(String namespace) {
    if (!NAMESPACE.matcher(namespace).matches()) {
      throw new InvalidInputException(
          "The namespace "
              + quote(abbreviate(namespace))
              + " must be at most 100 letters, digits, '.', '_' or '-'");
    }
    if (isReserved(namespace)) {
      throw reserved("namespace", namespace);
    }
    return namespace;
  }

  /** The text in double quotes, with its quotes and backslashes escaped. */
  public static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /** The text, cut to a length that suits a message. */
  public static String abbreviate(String text) {
    return text.length() <= 120 ? text : text.substring(0, 120) + "...";
  }

  /** Formats a message the same way in every locale. */
  @SuppressWarnings("AnnotateFormatMethod")
  public static String format(String pattern, Object... arguments) {
    return String.format(Locale.ROOT, pattern, arguments);
  }

  /** Compares by code point, which is the order of the UTF-8 bytes. */
  public static int compare(String a, String b) {
    int shared = Math.min(a.length(), b.length());
    for (int i = 0; i < shared; i++) {
      if (a.charAt(i) != b.charAt(i)) {
        return Integer.compare(a.codePointAt(i), b.codePointAt(i));
      }
    }
    return Integer.compare(a.length(), b.length());
  }

  /**
   * Forty hex digits of the SHA-256 of the bytes, for the name of a record. The same in every
   * release.
   */
  public static String digest(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, 20);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }

  /** The {@linkplain #digest(byte[]) digest} of a text in UTF-8. */
  public static String digest(String text) {
    return digest(text.getBytes(StandardCharsets.UTF_8));
  }
}
