package dev.kindred;

import dev.kindred.spi.support.CursorToken;
import org.jspecify.annotations.Nullable;

/**
 * A position in the results of one query, valid in its store and in any copy of it, on any backend.
 * Immutable.
 *
 * <p>The token is URL-safe. It is sealed, so it can be handed to a client. Only a store of the
 * first release that has not been {@linkplain Admin#upgrade() upgraded}, or one that Kindred has
 * only read, gives tokens that show the sort values and key of one result.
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
    CursorToken.check(token);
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
