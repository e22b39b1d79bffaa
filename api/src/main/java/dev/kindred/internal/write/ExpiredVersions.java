package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.internal.core.Rules;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Expiry;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Restates a caller's conditions for a backend that still holds expired entities. To the caller
 * such an entity is absent: its version is over, and "absent" is met by it.
 */
final class ExpiredVersions {
  private ExpiredVersions() {}

  /** Whether the mutation's condition may mean something else to the backend. */
  static boolean concern(Mutation mutation, Scope scope, Catalog catalog) {
    return mutation.expected() != null
        && !scope.seesExpired()
        && Rules.expiry(KindName.of(mutation.key()), catalog) != null;
  }

  /**
   * Restates the plan's conditions. Returns whether it guessed, without reading, that a key which
   * should be absent holds nothing at all.
   */
  static boolean restate(CommitPlan plan) {
    Map<Boolean, List<Mutation>> guessed =
        plan.mutations().stream()
            .filter(mutation -> concern(mutation, plan.scope, plan.catalog))
            .collect(
                Collectors.partitioningBy(
                    mutation -> !plan.careful && Version.ABSENT.equals(mutation.expected())));
    List<Mutation> examined = requireNonNull(guessed.get(false));
    Map<Key, Versioned<Entity>> stored = plan.storedUnder(examined);
    for (Mutation mutation : examined) {
      Versioned<Entity> found = stored.get(mutation.key());
      boolean absent = found == null || hasExpired(found.value(), plan.scope);
      if (!mutation.allows(absent ? null : CommitPlan.versionOf(found))) {
        throw new CommitPlan.Stale();
      }
      plan.add(mutation.expecting(CommitPlan.versionOf(found)));
    }
    return !requireNonNull(guessed.get(true)).isEmpty();
  }

  /**
   * Whether an entity that was just read has expired. It asks the catalog that the read renewed, as
   * the plan's may be old on a fenced backend.
   */
  static boolean hasExpired(Entity entity, Scope scope) {
    Expiry expiry = Rules.expiry(KindName.of(entity.key()), scope.lease().last());
    return expiry != null && expiry.hasExpired(entity, scope.now());
  }

  /**
   * Deletes an expired entity that is in a plan's way, and has the plan made again. Were it left, a
   * process whose clock is behind could renew it.
   */
  static CommitPlan.Again clear(Versioned<Entity> expired, CommitPlan plan) {
    Scope scope = plan.scope.withExpired();
    Write delete = Write.delete(expired.value().key()).ifUnchanged(expired.version());
    try {
      Writes.commit(scope, List.of(Change.plan(scope, delete, plan.call)), plan.call);
    } catch (ConflictException | CommitUnknownException ignored) {
      // The next plan reads what became of it.
    }
    return new CommitPlan.Again();
  }
}
