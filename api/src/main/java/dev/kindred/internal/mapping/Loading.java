package dev.kindred.internal.mapping;

import dev.kindred.Cursor;
import dev.kindred.FieldMismatchException;
import dev.kindred.FieldMismatchException.Mismatch;
import dev.kindred.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The mismatches of one call, collected so that everything else still loads. Not thread-safe. */
final class Loading {
  final boolean strict;

  /** Where the result of {@link Prefetch#of} is kept. */
  int prefetched;

  private Key key;
  private List<Mismatch> mismatches = List.of();

  private @Nullable Throwable cause;

  Loading(boolean strict, Key key) {
    this.strict = strict;
    this.key = key;
  }

  /** Moves on to the next entity. */
  void at(Key key) {
    this.key = key;
  }

  Key key() {
    return key;
  }

  int count() {
    return mismatches.size();
  }

  void add(String property, Misfit misfit) {
    if (mismatches.isEmpty()) {
      mismatches = new ArrayList<>();
      cause = misfit.getCause();
    }
    mismatches.add(new Mismatch(key, property, misfit.problem));
  }

  /** Notes that the mismatches since an earlier {@link #count} lie below a property. */
  void nest(int since, String property) {
    for (int i = since; i < count(); i++) {
      Mismatch inner = mismatches.get(i);
      mismatches.set(i, new Mismatch(key, property + "." + inner.property(), inner.problem()));
    }
  }

  FieldMismatchException failure(List<?> results, @Nullable Cursor next) {
    return new FieldMismatchException(mismatches, results, next, cause);
  }
}
