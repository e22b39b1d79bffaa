package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.Getter;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Mapper;
import dev.kindred.Patch;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Usage;
import dev.kindred.Version;
import java.lang.reflect.Constructor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The members of the users' types that only backends and the library need. They are kept here so
 * that they do not stand among those that users call.
 */
public interface Access {
  /** The one implementation, which lives beside those types. */
  Access MODEL = load();

  EntityLayout layout(Entity entity);

  @Nullable Object valueAt(Entity entity, int position);

  /** Takes over an array of normalized values. */
  Entity entity(@Nullable Key key, EntityLayout layout, @Nullable Object[] values);

  /** The entity, marked as holding only some of what is stored. */
  Entity asPartial(Entity entity);

  /**
   * As {@link Entity#embedded()}, for names that are data: the errors of a write leave them out.
   */
  Entity.Builder embeddedMap();

  /** A version that carries what the read learnt, to save a later write a read. */
  Version hinted(String token, Object hint);

  /** What was given to {@link #hinted}. It is no part of a version's equality. */
  @Nullable Object hint(Version version);

  /** The query with its filters and sorts converted by a mapper, and any that are added later. */
  Query mappedBy(Query query, Mapper<?> mapper);

  /** The mapper that converted one branch of a query, if any did. */
  @Nullable Mapper<?> mapperOf(Query branch);

  /** The indexes that the query needs beyond those of the schema. Its operands play no part. */
  List<Index> missingIndexes(Query query, Schema schema);

  /** The class that an index is declared on, if any. */
  @Nullable Class<?> classOf(Index index);

  /** The query with a tenant's namespace wherever it names the default one. */
  Query withDefaultNamespace(Query query, String namespace);

  /**
   * One call that built a patch.
   *
   * @param field a name, or a {@link Getter}
   */
  record PatchStep(Verb verb, Object field, @Nullable Object value) {
    public enum Verb {
      SET,
      ADD,
      REMOVE,
      ONLY_IF
    }
  }

  /** The calls that built a patch, with names and values as they were given. */
  List<PatchStep> stepsOf(Patch patch);

  /** Adds to the counts. */
  void count(Usage usage, long requests, long reads, long writes, long retries);

  private static Access load() {
    try {
      Constructor<?> constructor =
          Class.forName("dev.kindred.ModelAccess").getDeclaredConstructor();
      constructor.setAccessible(true);
      return (Access) constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("kindred-api is incomplete", e);
    }
  }
}
