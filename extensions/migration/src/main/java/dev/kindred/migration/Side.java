package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Row;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Access;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One of the two stores. Their versions may look alike, so those of the target carry a tag. */
enum Side {
  SOURCE,
  TARGET;

  private static final String TAG = "target:";

  Side other() {
    return this == SOURCE ? TARGET : SOURCE;
  }

  /** This side's version as the application sees it. */
  Version tagged(Version own) {
    return this == SOURCE || own.isAbsent() ? own : Access.MODEL.hinted(TAG + own.token(), own);
  }

  Map<Key, Versioned<Entity>> tagged(Map<Key, Versioned<Entity>> own) {
    if (this == SOURCE) {
      return own;
    }
    Map<Key, Versioned<Entity>> found = new HashMap<>(own);
    found.replaceAll((key, stored) -> new Versioned<>(stored.value(), tagged(stored.version())));
    return found;
  }

  ScanResult tagged(ScanResult own) {
    return this == SOURCE
        ? own
        : new ScanResult(
            own.rows().stream()
                .map(
                    row -> new Row(row.entity(), tagged(row.version()), row.position(), row.sole()))
                .toList(),
            own.resumeAfter());
  }

  /** The mutation as this side takes it, or null if it expects a version of the other side. */
  @Nullable Mutation untagged(Mutation mutation) {
    Version expected = mutation.expected();
    if (expected == null || expected.isAbsent()) {
      return mutation;
    }
    boolean tagged = expected.token().startsWith(TAG) && !expected.token().equals(TAG);
    if (this == SOURCE || !tagged) {
      return this == SOURCE && !tagged ? mutation : null;
    }
    return mutation.expecting(
        Access.MODEL.hint(expected) instanceof Version own
            ? own
            : Version.of(expected.token().substring(TAG.length())));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
