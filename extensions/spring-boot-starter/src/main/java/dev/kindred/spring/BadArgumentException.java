package dev.kindred.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** An id, key, cursor or sort that the repository cannot take. Spring MVC answers it with a 400. */
public final class BadArgumentException extends InvalidDataAccessApiUsageException {
  private static final long serialVersionUID = 1;

  public BadArgumentException(@Nullable String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
