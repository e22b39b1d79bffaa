package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.ValueType;
import dev.kindred.Version;
import dev.kindred.Write;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Values;
import java.util.Map;

/** A write on its way to the backend: its key completed, and its mutation planned. */
final class Change {
  private final Scope scope;
  private final Write given;
  private Write write;
  private Catalog plannedUnder;
  private Mutation mutation;

  /** Checks the write, and refuses it here if it is invalid. */
  Change(Scope scope, Write given, Catalog catalog) {
    this.scope = scope;
    this.given = given;
    scope.admit(given.key());
    if (given.entity() != null) {
      Map<String, ValueType> own =
          SystemKeys.isSystem(given.key()) ? Map.of() : scope.schema().types(given.key().kind());
      Map<String, ValueType> stored = catalog.types(KindName.of(given.key()));
      checkTypes(given.entity(), own);
      // The catalog's types bind older code too, as newer code's queries rely on them.
      checkTypes(given.entity(), stored.equals(own) ? Map.of() : stored);
    }
    if (generatesId() && given.expected() != null && !given.expected().isAbsent()) {
      given.key().requireComplete();
    }
    this.write = generatesId() ? withNewId(scope, given) : given;
    this.plannedUnder = catalog;
    this.mutation = plan(write, catalog);
  }

  Key key() {
    return write.key();
  }

  boolean generatesId() {
    return !given.key().isComplete();
  }

  /** Whether the caller asked for a version. A generated id's check is not the caller's. */
  boolean isConditional() {
    return given.expected() != null && !generatesId();
  }

  /** Replaces a generated id that may be taken. */
  void regenerateId() {
    if (generatesId()) {
      write = withNewId(scope, given);
      mutation = plan(write, plannedUnder);
    }
  }

  /** The mutation as last planned. */
  Mutation mutation() {
    return mutation;
  }

  /** The mutation under the given catalog. */
  Mutation mutation(Catalog catalog) {
    if (!catalog.isSameAs(plannedUnder)) {
      mutation = plan(write, catalog);
      plannedUnder = catalog;
    }
    return mutation;
  }

  /** The error for a condition that did not hold. */
  ConflictException conflict() {
    return write.entity() != null && Version.ABSENT.equals(write.expected())
        ? new AlreadyExistsException(key())
        : new ConflictException(
            key() + " has changed since it was read. Read it again, or use a transaction.");
  }

  private static Write withNewId(Scope scope, Write write) {
    Key key = write.key().withId(scope.backend().traits().nextId());
    return Write.insert(requireNonNull(write.entity()).withKey(key));
  }

  private static Mutation plan(Write write, Catalog catalog) {
    Entity entity = write.entity();
    Mutation mutation = entity == null ? Mutation.delete(write.key()) : catalog.put(entity);
    return write.expected() == null ? mutation : mutation.expecting(write.expected());
  }

  /** A value of another type would be stored where no query on the property can find it. */
  private static void checkTypes(Entity entity, Map<String, ValueType> types) {
    types.forEach(
        (property, type) -> {
          for (Object value : Values.at(entity, property)) {
            if (value != null && ValueType.of(value) != type) {
              throw new InvalidInputException(
                  "Property "
                      + property
                      + " of "
                      + entity.key()
                      + " is a "
                      + ValueType.of(value)
                      + ", but the schema types it "
                      + type);
            }
          }
        });
  }
}
