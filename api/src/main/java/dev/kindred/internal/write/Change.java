package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.ValueType;
import dev.kindred.Version;
import dev.kindred.Write;
import dev.kindred.internal.core.Rules;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.EntityCheck;
import dev.kindred.spi.support.Expiry;
import java.util.Map;

/** A write on its way to the backend: its key completed, and its mutation planned. */
final class Change {
  private final Scope scope;
  private final Write given;
  private Write write;
  private Catalog plannedUnder;
  private Mutation mutation;

  /** Checks the write, and refuses it here if it is invalid. */
  static Change plan(Scope scope, Write write, Call call) {
    Write admitted = scope.admit(write);
    Catalog held = scope.lease().current(call).catalog();
    try {
      return new Change(scope, admitted, held);
    } catch (InvalidInputException | IndexNotReadyException e) {
      // The index that refuses it may be gone by now, or the one that it needs be there.
      boolean mayDiffer = held.fenced() || e instanceof IndexNotReadyException;
      Catalog now = mayDiffer ? scope.lease().refresh(call).catalog() : held;
      if (now.isSameAs(held)) {
        throw e;
      }
      return new Change(scope, admitted, now);
    }
  }

  private Change(Scope scope, Write given, Catalog catalog) {
    this.scope = scope;
    this.given = given;
    scope.lease().requireApplied(given);
    if (generatesId() && given.expected() != null && !given.expected().isAbsent()) {
      given.key().requireComplete();
    }
    this.write = generatesId() ? withNewId(scope, given) : given;
    this.plannedUnder = catalog;
    this.mutation = mutationOf(write, catalog);
  }

  Key key() {
    return write.key();
  }

  boolean generatesId() {
    return !given.key().isComplete();
  }

  /**
   * Whether the caller asked for a version. The check that a generated id is free does not count.
   */
  boolean isConditional() {
    return given.expected() != null && !generatesId();
  }

  /**
   * Whether it can go in a plain batch: nothing rides with it, and its condition holds as given.
   */
  boolean isPlain(Catalog catalog) {
    return !CommitPlan.hasRiders(key(), catalog)
        && !(isConditional() && ExpiredVersions.concern(mutation, scope, catalog));
  }

  /** Whether it expects an existing version, so that a second send must fail. */
  boolean replacesAVersion() {
    return write.expected() != null && !write.expected().isAbsent();
  }

  /**
   * Whether the application accepts that it may apply twice. An insert counts, as a repository puts
   * a new key that way.
   */
  boolean mayRepeat() {
    return !replacesAVersion() && scope.options().resendsBlindWrites();
  }

  /** Replaces a generated id that may be taken. */
  void regenerateId() {
    if (generatesId()) {
      write = withNewId(scope, given);
      mutation = mutationOf(write, plannedUnder);
    }
  }

  /** The mutation as last planned. */
  Mutation mutation() {
    return mutation;
  }

  /** The mutation under the given catalog. */
  Mutation mutation(Catalog catalog) {
    if (!catalog.isSameAs(plannedUnder)) {
      mutation = mutationOf(write, catalog);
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

  private Mutation mutationOf(Write write, Catalog catalog) {
    Entity entity = write.entity();
    Mutation mutation =
        entity == null
            ? Mutation.delete(write.key())
            : putOf(SearchTokens.addedTo(entity, catalog), catalog);
    return write.expected() == null ? mutation : mutation.expecting(write.expected());
  }

  /** Checks an entity against all that is declared for its kind, and plans its put. */
  private Mutation putOf(Entity entity, Catalog catalog) {
    KindName kind = KindName.of(entity.key());
    Map<String, ValueType> own =
        SystemKeys.isSystem(entity.key()) ? Map.of() : scope.schema().types(kind.kind());
    Map<String, ValueType> stored = catalog.types(kind);
    EntityCheck.checkTypes(entity, own);
    // The catalog's types bind older code too, as newer code's queries rely on them.
    EntityCheck.checkTypes(entity, stored.equals(own) ? Map.of() : stored);
    Mutation put = catalog.put(entity);
    for (StoredTally tally : StoredTally.keptFor(kind, catalog)) {
      tally.rule().check(entity);
    }
    Expiry expiry = Rules.expiry(kind, catalog);
    if (expiry == null) {
      return put;
    }
    expiry.check(entity);
    // An entity that has expired already would be absent at once, and must take no unique value.
    return expiry.hasExpired(entity, scope.now()) ? Mutation.delete(entity.key()) : put;
  }
}
