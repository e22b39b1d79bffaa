package dev.kindred.spi;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Patch;
import dev.kindred.StoreException;
import dev.kindred.Version;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a commit does to one key. A backend tells the kinds apart with {@link #match}, so that it
 * stops compiling when a kind is added.
 */
public sealed interface Mutation {
  Key key();

  /**
   * The version that the key must have, {@link Version#ABSENT} included, or null for any. A version
   * that this backend did not issue is a conflict, not an error.
   */
  @Nullable Version expected();

  /** This mutation under another expected version. */
  Mutation expecting(@Nullable Version version);

  /** The size as {@link Limits#ENTITY_BYTES} counts it; without an entity, the key's. */
  default int bytes() {
    return key().byteSize();
  }

  /** The index entries that it writes. */
  default List<IndexEntry> entries() {
    return List.of();
  }

  /** Whether it may change what is stored. */
  default boolean writes() {
    return !(this instanceof Check);
  }

  /** Whether the mutation may go ahead, given the key's version, which is null if it is absent. */
  default boolean allows(@Nullable Version current) {
    Version expected = expected();
    return expected == null || expected.equals(current == null ? Version.ABSENT : current);
  }

  /** Handles one kind of mutation. */
  interface Case<M extends Mutation, R extends @Nullable Object, X extends Exception> {
    R apply(M mutation) throws X;
  }

  /** What the case for this kind of mutation gives. */
  default <R extends @Nullable Object, X extends Exception> R match(
      Case<Put, R, X> put,
      Case<Delete, R, X> delete,
      Case<Check, R, X> check,
      Case<Update, R, X> update)
      throws X {
    if (this instanceof Put mutation) {
      return put.apply(mutation);
    } else if (this instanceof Delete mutation) {
      return delete.apply(mutation);
    }
    return this instanceof Check mutation ? check.apply(mutation) : update.apply((Update) this);
  }

  /**
   * The entity of a put, or null for a delete or a check. An update has none to tell, and is
   * refused.
   */
  default @Nullable Entity stores() {
    return this instanceof Put put
        ? put.entity()
        : this instanceof Update update ? update.notOffered() : null;
  }

  /**
   * Stores an entity. Make one with {@link Catalog#put}.
   *
   * @param entries all index entries of the entity, distinct; they replace those stored
   */
  record Put(Entity entity, List<IndexEntry> entries, @Nullable Version expected, int bytes)
      implements Mutation {
    @Override
    public Key key() {
      return entity.key();
    }

    @Override
    public Put expecting(@Nullable Version version) {
      return new Put(entity, entries, version, bytes);
    }
  }

  /** Removes an entity and its index entries. */
  record Delete(Key key, @Nullable Version expected) implements Mutation {
    @Override
    public Delete expecting(@Nullable Version version) {
      return new Delete(key, version);
    }
  }

  /** Only tests the version, and leaves it as it is. */
  record Check(Key key, @Nullable Version expected) implements Mutation {
    @Override
    public Check expecting(@Nullable Version version) {
      return new Check(key, version);
    }
  }

  /**
   * Applies a patch as {@link Patch#applyTo} does, under a new version. It touches no indexed
   * property, so the entries stay, unless {@link Traits#patchesEventual()}. It is offered only if
   * {@link Traits#patches()}, and alone in its commit.
   *
   * <p>The answer is {@link Outcome#conflict()} if the entity is absent or fails a condition, and
   * {@link Outcome#declined()} wherever the backend cannot be sure of the same result, or of the
   * {@link Limits}.
   */
  record Update(Patch patch) implements Mutation {
    /** The properties that a patch sets, adds to or removes. */
    public static List<String> changed(Patch patch) {
      return Stream.of(patch.values().names(), patch.additions().names(), patch.removals())
          .flatMap(List::stream)
          .toList();
    }

    /** Whether a patch can change what is at any of these dotted paths. */
    public static boolean touches(Patch patch, List<String> paths) {
      return changed(patch).stream()
          .anyMatch(name -> paths.stream().anyMatch(path -> (path + ".").startsWith(name + ".")));
    }

    @Override
    public Key key() {
      return patch.key();
    }

    @Override
    public @Nullable Version expected() {
      return null;
    }

    @Override
    public Update expecting(@Nullable Version version) {
      if (version != null) {
        throw new IllegalArgumentException("A patch has conditions, and no expected version");
      }
      return this;
    }

    /**
     * Throws. A backend whose traits do not ask for patches passes this to {@link #match} as the
     * case for updates.
     */
    @SuppressWarnings({"TypeParameterUnusedInFormals", "DoNotCallSuggester"})
    public <R extends @Nullable Object> R notOffered() {
      throw new StoreException("A patch of " + key() + " reached a backend that takes none");
    }
  }

  /** Deletes whatever is under the key. */
  static Mutation delete(Key key) {
    return new Delete(key, null);
  }

  /** Requires a version without writing. */
  static Mutation check(Key key, Version expected) {
    return new Check(key, expected);
  }
}
