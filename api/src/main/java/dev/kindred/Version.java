package dev.kindred;

import org.jspecify.annotations.Nullable;

/**
 * Identifies one state of a stored entity. Get it from {@link Store#getVersioned}, and give it to
 * {@link Store#putIfUnchanged} to write only if nobody else has. Versions compare only for
 * equality; one from another backend is a conflict. Immutable.
 */
public final class Version {
  /** The version of a key that holds no entity. */
  public static final Version ABSENT = new Version("", null);

  private final String token;
  private final @Nullable Object hint;

  Version(String token, @Nullable Object hint) {
    this.token = token;
    this.hint = hint;
  }

  /** The version whose {@link #token()} this is, for example one sent back as an ETag. */
  public static Version of(String token) {
    return token.isEmpty() ? ABSENT : new Version(token, null);
  }

  /** Opaque text; empty for {@link #ABSENT}. */
  public String token() {
    return token;
  }

  @Nullable Object hint() {
    return hint;
  }

  public boolean isAbsent() {
    return token.isEmpty();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof Version version && token.equals(version.token));
  }

  @Override
  public int hashCode() {
    return token.hashCode();
  }

  @Override
  public String toString() {
    return token;
  }
}
