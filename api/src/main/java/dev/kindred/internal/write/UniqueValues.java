package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Versioned;
import dev.kindred.internal.core.CatalogLease;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.Reads;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Enforces unique indexes: a write takes the {@link Claims} on its new values, and gives up those
 * on its old ones.
 */
public final class UniqueValues implements Rider {
  private record Wanted(Key holder, Index index) {}

  UniqueValues() {}

  @Override
  public boolean rides(Key key, Catalog catalog) {
    return catalog.hasUniqueIndexes() && !catalog.uniqueIndexes(KindName.of(key)).isEmpty();
  }

  @Override
  public void add(List<Mutation> writes, CommitPlan plan) {
    Map<Key, Entity> replaced = plan.replacedBy(writes);
    Map<Key, Wanted> wanted = new LinkedHashMap<>();
    Set<Key> released = new LinkedHashSet<>();
    for (Mutation write : writes) {
      Map<Key, Index> had = claims(replaced.get(write.key()), plan.catalog);
      Map<Key, Index> needs = claims(write.stores(), plan.catalog);
      want(write.key(), needs, had.keySet(), wanted);
      had.keySet().stream().filter(claim -> !needs.containsKey(claim)).forEach(released::add);
    }
    List<Key> touched = Stream.concat(wanted.keySet().stream(), released.stream()).toList();
    // A new value is nearly always free, so the first plan reads claims only if one is known to
    // exist.
    boolean guess =
        released.isEmpty()
            && !plan.careful
            && touched.stream().allMatch(claim -> plan.allows(claim, null));
    Map<Key, Versioned<Entity>> held = plan.read(guess ? List.of() : touched);
    // A transaction that has read a claim relies on it, and the writes below replace its check.
    if (!touched.stream().allMatch(claim -> plan.allows(claim, held.get(claim)))) {
      throw new CommitPlan.Stale();
    }
    for (Key claim : released) {
      Versioned<Entity> stored = held.get(claim);
      // While an index is being built, the claim may be that of a duplicate.
      Key holder =
          stored == null || wanted.containsKey(claim) ? null : Claims.holder(stored.value());
      if (holder != null && isWritten(holder, plan) && !needs(holder, claim, plan)) {
        plan.add(Mutation.delete(claim).expecting(CommitPlan.versionOf(stored)));
      }
    }
    wanted.forEach((claim, want) -> take(claim, want, held.get(claim), plan));
  }

  /**
   * For an index build: takes the claims that stored entities lack, in one commit under their
   * versions. The answer is {@code unchanged} if they lack none, and a conflict if it must be tried
   * again.
   */
  public static Outcome build(Scope scope, List<Mutation> puts, CatalogLease.Held held, Call call) {
    List<Mutation> checks = Commit.checksOf(puts);
    CommitPlan plan = new CommitPlan(scope, held.catalog(), checks, key -> null, true, call);
    try {
      Map<Key, Wanted> wanted = new LinkedHashMap<>();
      puts.forEach(put -> want(put.key(), claims(put.stores(), plan.catalog), Set.of(), wanted));
      Map<Key, Versioned<Entity>> stored = plan.read(wanted.keySet());
      wanted.forEach(
          (claim, want) -> {
            Versioned<Entity> found = stored.get(claim);
            if (found == null || !Claims.holder(found.value()).equals(want.holder)) {
              take(claim, want, found, plan);
            }
          });
      List<Mutation> all = plan.mutations();
      Commit.checkLimits(all);
      return all.size() == checks.size()
          ? Outcome.unchanged()
          : scope.backend().commit(all, plan.catalog, held.bound(call));
    } catch (DuplicateValueException e) {
      return Commit.holds(scope, checks, call) ? Outcome.refused(e) : Outcome.conflict();
    } catch (CommitPlan.Again e) {
      return Outcome.conflict();
    } catch (LimitExceededException e) {
      return Outcome.refused(e);
    }
  }

  private static Map<Key, Index> claims(@Nullable Entity entity, Catalog catalog) {
    return entity == null
        ? Map.of()
        : Claims.of(entity, catalog.uniqueIndexes(KindName.of(entity.key())));
  }

  /** Notes the claims that an entity needs and did not have. */
  private static void want(Key key, Map<Key, Index> needs, Set<Key> had, Map<Key, Wanted> wanted) {
    if (needs.size() > Limits.UNIQUE_VALUES) {
      throw new LimitExceededException(
          key
              + " has more than "
              + Limits.UNIQUE_VALUES
              + " values in "
              + needs.values().stream().distinct().toList()
              + ". Give each value an entity of its own.");
    }
    needs.forEach(
        (claim, index) -> {
          Wanted rival = had.contains(claim) ? null : wanted.put(claim, new Wanted(key, index));
          if (rival != null) {
            throw new DuplicateValueException(key, index, rival.holder);
          }
        });
  }

  private static void take(
      Key claim, Wanted want, @Nullable Versioned<Entity> held, CommitPlan plan) {
    Key holder = held == null ? null : Claims.holder(held.value());
    if (holder != null && !holder.equals(want.holder) && needs(holder, claim, plan)) {
      throw new DuplicateValueException(want.holder, want.index, holder);
    }
    plan.add(
        plan.catalog.put(Claims.create(claim, want.holder)).expecting(CommitPlan.versionOf(held)));
  }

  private static boolean isWritten(Key key, CommitPlan plan) {
    Mutation mutation = plan.get(key);
    return mutation != null && mutation.writes();
  }

  /**
   * Whether the holder has the claimed values once this commit is applied. It is read after the
   * claim, so if it takes them again later it rewrites the claim, whose version the commit checks.
   */
  private static boolean needs(Key holder, Key claim, CommitPlan plan) {
    if (isWritten(holder, plan)) {
      return claims(requireNonNull(plan.get(holder)).stores(), plan.catalog).containsKey(claim);
    }
    Versioned<Entity> stored = Reads.get(plan.scope.withExpired().backend(), holder, plan.call);
    if (stored != null && ExpiredVersions.hasExpired(stored.value(), plan.scope)) {
      throw ExpiredVersions.clear(stored, plan);
    }
    return stored != null && claims(stored.value(), plan.catalog).containsKey(claim);
  }
}
