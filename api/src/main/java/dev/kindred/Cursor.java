package dev.kindred;

import dev.kindred.spi.support.CursorToken;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Page} of one query starts. It is valid in its store and in any copy of it, on any
 * backend. Immutable.
 *
 * <p>{@link #toString()} gives a URL-safe token, and {@link #parse} reads it back. The token is
 * encrypted and cannot be altered, so it can be handed to a client. There are two exceptions, whose
 * tokens show the sort values and key of one result: a store of the first release that has not been
 * {@linkplain Admin#upgrade() upgraded}, and one that Kindred has never written to.
 */
public final class Cursor {
  private final String token;

  private Cursor(String token) {
    this.token = token;
  }

  /**
   * Reads a token that {@link #toString()} gave.
   *
   * @throws InvalidCursorException if it is malformed or damaged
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
