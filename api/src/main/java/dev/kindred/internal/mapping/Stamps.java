package dev.kindred.internal.mapping;

import dev.kindred.Created;
import dev.kindred.Entity;
import dev.kindred.MappingProfile;
import dev.kindred.Patch;
import dev.kindred.Revision;
import dev.kindred.Updated;
import dev.kindred.ValueType;
import dev.kindred.spi.EntityCodec;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a class that a repository fills in: {@link Created}, {@link Updated} and {@link
 * Revision}.
 *
 * <p>A revision is a digest of the whole stored entity, so a writer that knows nothing of it
 * changes it too. The field's own property holds a random number, so that a state which returns
 * still has another revision.
 */
final class Stamps {
  final @Nullable Slot created;
  final @Nullable Slot updated;
  final @Nullable Slot revision;

  private Stamps(@Nullable Slot created, @Nullable Slot updated, @Nullable Slot revision) {
    this.created = created;
    this.updated = updated;
    this.revision = revision;
  }

  /** Null if the class has no such field. {@code root} is whether it has a key of its own. */
  static @Nullable Stamps of(List<Slot> slots, boolean root) {
    Slot created = annotated(slots, Created.class, ValueType.TIMESTAMP);
    Slot updated = annotated(slots, Updated.class, ValueType.TIMESTAMP);
    Slot revision = annotated(slots, Revision.class, ValueType.STRING);
    return !root || (created == null && updated == null && revision == null)
        ? null
        : new Stamps(created, updated, revision);
  }

  private static @Nullable Slot annotated(
      List<Slot> slots, Class<? extends Annotation> annotation, ValueType type) {
    Slot slot =
        Slot.only(
            slots,
            each -> each.field.isAnnotationPresent(annotation),
            "@" + annotation.getSimpleName());
    if (slot != null
        && (slot.role != MappingProfile.Role.PROPERTY || slot.codec.storedType() != type)) {
      throw slot.error(
          "is marked @"
              + annotation.getSimpleName()
              + ", so it must be a property stored as "
              + type);
    }
    return slot;
  }

  static String revisionOf(Entity entity) {
    return UUID.nameUUIDFromBytes(EntityCodec.encode(entity)).toString();
  }

  boolean has(Slot slot) {
    return slot == created || slot == updated || slot == revision;
  }

  /** Not from a seeded generator: clones of one process image would write the same revision. */
  private static String nonce() {
    return Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
  }

  /** The patch as it is to be applied now. */
  Patch apply(Patch patch, Instant now) {
    Patch stamped = revision == null ? patch : patch.setUnindexed(revision.name, nonce());
    if (updated == null) {
      return stamped;
    }
    return updated.marked
        ? stamped.setUnindexed(updated.name, now)
        : stamped.set(updated.name, now);
  }

  /** A saved entity with what only the stored one can tell. */
  Entity keep(Entity saved, Entity stored) {
    Entity.Builder kept = saved.toBuilder();
    if (created != null && stored.get(created.name) instanceof Instant first) {
      kept.set(created.name, first, created.marked);
    }
    if (revision != null) {
      kept.setUnindexed(revision.name, stored.get(revision.name));
    }
    return kept.build();
  }

  /** The entity as it is to be written now. */
  Entity apply(Entity entity, boolean isNew, Instant now) {
    Entity.Builder stamped = entity.toBuilder();
    if (created != null && (isNew || entity.get(created.name) == null)) {
      stamped.set(created.name, now, created.marked);
    }
    if (updated != null) {
      stamped.set(updated.name, now, updated.marked);
    }
    if (revision != null) {
      stamped.setUnindexed(revision.name, nonce());
    }
    return stamped.build();
  }

  /** Sets the fields of an object from its written entity; false if it left any as it was. */
  boolean assign(Object object, Entity written, boolean withRevision) {
    Loading loading = new Loading(false, written.key());
    boolean all = true;
    for (Slot slot : Stream.of(created, updated, revision).filter(Objects::nonNull).toList()) {
      if (Modifier.isFinal(slot.field.getModifiers()) || (slot == revision && !withRevision)) {
        all = false;
      } else {
        Object stored = slot == revision ? revisionOf(written) : written.get(slot.name);
        slot.set(object, slot.codec.loadNullable(stored, loading));
      }
    }
    return all;
  }
}
