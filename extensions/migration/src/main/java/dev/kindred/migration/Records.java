package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import org.jspecify.annotations.Nullable;

/** What the migration's own records have in common. They stay on their side and never move. */
final class Records {
  static final String PREFIX = "Migration.";
  private static final long FORMAT = 1;

  private Records() {}

  static Key key(String kind, String name) {
    return SystemKeys.of(PREFIX + kind, name);
  }

  static KindName kind(String kind) {
    return new KindName(SystemKeys.NAMESPACE, PREFIX + kind);
  }

  static boolean isOwn(KindName kind) {
    return kind.namespace().equals(SystemKeys.NAMESPACE) && kind.kind().startsWith(PREFIX);
  }

  /**
   * Whether each side has records of this kind for itself, which no step compares or deletes: its
   * cursor secrets, and what its backend or an extension notes about that very store.
   */
  static boolean mayDiffer(KindName kind) {
    return kind.equals(Secrets.KIND)
        || (kind.namespace().equals(SystemKeys.NAMESPACE) && kind.kind().startsWith("Local."));
  }

  static Entity.Builder builder(Key key) {
    return SystemRecords.builder(key, FORMAT);
  }

  /** The record, which must have a format that this release knows. */
  static Entity checked(Entity record) {
    return SystemRecords.readable(record, FORMAT);
  }

  static Version version(@Nullable Versioned<Entity> stored) {
    return stored == null ? Version.ABSENT : stored.version();
  }

  static @Nullable Entity value(@Nullable Versioned<Entity> stored) {
    return stored == null ? null : stored.value();
  }
}
