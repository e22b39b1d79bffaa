package dev.kindred.datastore;

import com.google.common.primitives.Longs;
import com.google.datastore.v1.Value;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Version;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Access;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a read found, carried in its {@link Version} to the write that expects that version.
 *
 * @param original the message, if it holds details that the entity lacks: legacy meanings, or a
 *     list with only some elements indexed
 */
record Stored(Entity entity, com.google.datastore.v1.@Nullable Entity original) {
  /** Sets this backend's tokens apart from those of others, which may be plain numbers too. */
  private static final String PREFIX = "ds";

  /**
   * Ends the token of an entity that has an original, so that a token alone tells a write to read
   * it.
   */
  private static final String HAS_ORIGINAL = "m";

  Version version(long number) {
    return Access.MODEL.hinted(PREFIX + number + (original == null ? "" : HAS_ORIGINAL), this);
  }

  /** Whether a put expects a version that has an original, but came as a bare token. */
  static boolean lacksOriginal(Mutation mutation) {
    Version expected = mutation.expected();
    return mutation instanceof Mutation.Put
        && expected != null
        && in(expected) == null
        && expected.token().endsWith(HAS_ORIGINAL)
        && number(expected) > 0;
  }

  /** Datastore's number for a version: 0 for absent, and negative if another backend issued it. */
  static long number(Version version) {
    if (version.isAbsent()) {
      return 0;
    }
    String whole = version.token();
    String token = whole.endsWith(HAS_ORIGINAL) ? whole.substring(0, whole.length() - 1) : whole;
    Long number =
        token.startsWith(PREFIX) ? Longs.tryParse(token.substring(PREFIX.length())) : null;
    return number == null || number <= 0 || !token.equals(PREFIX + number) ? -1 : number;
  }

  static @Nullable Stored in(@Nullable Version version) {
    return version != null && Access.MODEL.hint(version) instanceof Stored stored ? stored : null;
  }

  /** Whether the indexes hold all that they would after a write of the given entity. */
  boolean isIndexedAs(Entity planned, List<Index> indexes) {
    return entity.equals(planned)
        && (original == null
            || entity.names().stream().allMatch(name -> canKeep(name, planned, indexes)));
  }

  /** Puts the original form of each unchanged property back into an encoded entity. */
  com.google.datastore.v1.Entity restore(
      com.google.datastore.v1.Entity encoded, Entity planned, List<Index> indexes) {
    if (original == null) {
      return encoded;
    }
    var restored = encoded.toBuilder();
    for (String name : entity.names()) {
      if (canKeep(name, planned, indexes)) {
        restored.putProperties(name, original.getPropertiesOrThrow(name));
      }
    }
    return restored.build();
  }

  private boolean canKeep(String name, Entity planned, List<Index> indexes) {
    return planned.has(name)
        && planned.isUnindexed(name) == entity.isUnindexed(name)
        && Objects.equals(planned.get(name), entity.get(name))
        && !(isDeclared(name, indexes)
            && excludesAny(Objects.requireNonNull(original).getPropertiesOrThrow(name)));
  }

  private static boolean isDeclared(String name, List<Index> indexes) {
    return indexes.stream()
        .flatMap(index -> index.properties().stream())
        .anyMatch(path -> path.equals(name) || path.startsWith(name + "."));
  }

  private static boolean excludesAny(Value value) {
    return value.getExcludeFromIndexes()
        || value.getArrayValue().getValuesList().stream().anyMatch(Stored::excludesAny)
        || value.getEntityValue().getPropertiesMap().values().stream()
            .anyMatch(Stored::excludesAny);
  }
}
