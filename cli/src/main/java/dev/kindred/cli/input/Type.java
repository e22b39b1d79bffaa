package dev.kindred.cli.input;

import dev.kindred.InvalidInputException;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types that a file or the user can declare, mostly under dsio's names. */
enum Type {
  STRING("text"),
  INT("a whole number of up to 64 bits"),
  FLOAT("a number"),
  BOOL("true or false"),
  DATETIME("a date or time such as 2024-03-01T09:30:00Z, in whole microseconds"),
  BLOB("Base64"),
  NULL("null"),
  GEO("[latitude, longitude]"),
  ARRAY("a list"),
  KEY("a key such as [\"Customer\", \"ann\", \"Order\", 7]"),
  EMBED("an object"),
  EPOCH_SECONDS("a number of seconds since 1970"),
  EPOCH_MILLIS("a number of milliseconds since 1970"),
  SERIAL_DATE("a spreadsheet's number for a date from March 1900 on, such as 45365");

  private final String expected;

  Type(String expected) {
    this.expected = expected;
  }

  /** The type of that name, in any case, or null. */
  static @Nullable Type named(String name) {
    String upper = name.strip().toUpperCase(Locale.ROOT);
    String known = upper.equals("INTEGER") ? "INT" : upper.equals("BOOLEAN") ? "BOOL" : upper;
    return Stream.of(values()).filter(type -> type.name().equals(known)).findAny().orElse(null);
  }

  /** Whether a list is never one value of this type, so that the type is that of its elements. */
  boolean isScalar() {
    return this != GEO && this != ARRAY && this != KEY && this != NULL;
  }

  /** The error for a value that is not of this type. */
  InvalidInputException mismatch(String property) {
    return new InvalidInputException(property + " must be " + expected);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
