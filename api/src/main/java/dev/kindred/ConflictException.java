package dev.kindred;

import org.jspecify.annotations.Nullable;

/** Another writer changed what this call relied on. Nothing was written. */
public class ConflictException extends StoreException {
  private static final long serialVersionUID = 1;

  public ConflictException(String message) {
    super(message);
  }

  public ConflictException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
