package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.write.SearchTokens;
import java.lang.reflect.Modifier;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One object on its way into the store. Not thread-safe. */
final class Draft<T> {
  /** What a write does about the entity that is stored under its key. */
  enum Verb {
    /** Keeps the properties that the class does not know. */
    PUT,
    REPLACE,
    INSERT
  }

  private final ClassMapper<T> mapper;
  private final Scope scope;
  private final @Nullable Instant now;
  private final Verb verb;
  private final T object;
  private final Object prepared;
  private final Shape shape;
  private final Entity saved;
  private final boolean revised;

  /** The revision that the object was loaded with, if any. */
  private final @Nullable Object revision;

  /** The entity that was last made for a write, and then the one that was stored. */
  private Entity written;

  private boolean objectIsCurrent;

  Draft(ClassMapper<T> mapper, T object, Verb verb, Scope scope) {
    this.mapper = mapper;
    this.scope = scope;
    this.verb = verb;
    this.object = object;
    this.shape = mapper.shapeOf(object);
    this.now = shape.stamps == null ? null : scope.now();
    this.prepared = shape.prepare(object);
    this.saved = mapper.toEntity(shape, prepared);
    this.written = saved;
    Slot slot = shape.stamps == null ? null : shape.stamps.revision;
    this.revised = slot != null;
    this.revision = slot == null ? null : saved.get(slot.name);
  }

  /** The key, which is incomplete if an id is to be generated. */
  Key key() {
    return saved.key();
  }

  /** Whether the class has a {@link dev.kindred.Revision}. */
  boolean isRevised() {
    return revised;
  }

  /**
   * Whether the object has a {@link dev.kindred.Created} field to be set, whose value only the
   * stored entity holds.
   */
  boolean learnsFromStored() {
    return shape.stamps != null
        && shape.stamps.created != null
        && !Modifier.isFinal(shape.stamps.created.field.getModifiers());
  }

  /** Whether the write must find its key free. */
  boolean inserts() {
    return verb == Verb.INSERT || (revised && revision == null);
  }

  /** Whether what is written, or whether it may be, depends on the stored entity. */
  boolean dependsOnStored() {
    boolean keepsCreated = shape.stamps != null && shape.stamps.created != null;
    return key().isComplete()
        && (revised || (verb == Verb.PUT && (keepsCreated || !mapper.carriesAll(object))));
  }

  /** The entity to write without a read. */
  Entity blind() {
    return stamp(saved, inserts() || !key().isComplete());
  }

  /**
   * The entity to write in place of a stored one, or of none.
   *
   * @throws ConflictException if the object's revision is not the stored one
   */
  Entity over(@Nullable Entity stored) {
    if (stored != null && inserts()) {
      throw new AlreadyExistsException(key());
    }
    return changing(stored);
  }

  /**
   * As {@link #over}, for a caller that makes sure by itself that the stored entity does not
   * change. An object without a revision is then not taken for an insert.
   */
  Entity changing(@Nullable Entity stored) {
    if (revision != null && (stored == null || !revision.equals(Stamps.revisionOf(stored)))) {
      throw new ConflictException(
          key()
              + " has changed since the object's revision was read. Load it again; after a write, go on with the object that save returns.");
    }
    return regardless(stored);
  }

  /** As {@link #over}, whatever revision the object has. */
  Entity regardless(@Nullable Entity stored) {
    return stamp(
        verb == Verb.PUT && stored != null ? mapper.keep(object, saved, stored) : saved,
        stored == null);
  }

  private Entity stamp(Entity entity, boolean isNew) {
    written =
        shape.stamps == null ? entity : shape.stamps.apply(entity, isNew, requireNonNull(now));
    return written;
  }

  /**
   * After the write, sets the generated id, the timestamps and the revision in those of the
   * object's fields that are not final.
   *
   * @param withRevision false in a transaction, whose next attempt may need the old revision again
   */
  Key done(Key key, boolean withRevision) {
    KeyFields fields = requireNonNull(shape.keyFields);
    if (!key().isComplete()) {
      written = written.withKey(key);
      fields.assign(object, key);
    }
    if (revised) {
      // A revision is a digest of all that is stored.
      written = SearchTokens.addedTo(written, scope.lease().last());
    }
    boolean stamped = shape.stamps == null || shape.stamps.assign(object, written, withRevision);
    objectIsCurrent = stamped && fields.canChange() && prepared == object;
    return key;
  }

  /** The object as it was stored: itself if it is mutable and knows all, or else a new one. */
  T stored() {
    return objectIsCurrent ? object : mapper.lenient().fromEntity(written);
  }
}
