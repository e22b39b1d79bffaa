package dev.kindred;

import dev.kindred.spi.support.CursorToken;
import org.jspecify.annotations.Nullable;

/**
 * A position in the results of one query, valid on every backend. Immutable.
 *
 * <p>The token is URL-safe. It is not encrypted: it shows the sort values and key of one result.
 */
public final class Cursor {
  private final String token;

  private Cursor(String token) {
    this.token = token;
  }

  /**
   * Reads a token that {@link #toString()} gave.
   *
   * @throws InvalidInputException if it is malformed or damaged
   */
  public static Cursor parse(String token) {
    CursorToken.decode(token);
    return new Cursor(token);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Cursor cursor && token.equals(cursor.token);
  }

  @Override
  public int hashCode() {
    return token.hashCode();
  }

  /** The token. */
  @Override
  public String toString() {
    return token;
  }
}
