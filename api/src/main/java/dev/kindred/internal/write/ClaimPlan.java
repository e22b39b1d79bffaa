package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.DuplicateValueException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.Reads;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One commit, widened by the claims that its entities take and give up. */
final class ClaimPlan {
  private record Wanted(Key holder, Index index) {}

  private final Backend backend;
  private final Catalog catalog;
  private final Call call;
  private final Map<Key, Mutation> mutations = new LinkedHashMap<>();
  private final Map<Key, Wanted> wanted = new LinkedHashMap<>();
  private final Map<Key, Key> released = new LinkedHashMap<>();

  private ClaimPlan(Backend backend, Catalog catalog, Call call) {
    this.backend = backend;
    this.catalog = catalog;
    this.call = call;
  }

  /**
   * The mutations with their claims, each under the version that was read to plan it; null if an
   * entity no longer has the version that the caller expects.
   *
   * @throws DuplicateValueException if another entity has a wanted value
   */
  static @Nullable List<Mutation> forCommit(
      List<Mutation> given, Backend backend, Catalog catalog, Call call) {
    ClaimPlan plan = new ClaimPlan(backend, catalog, call);
    given.forEach(mutation -> plan.mutations.put(mutation.key(), mutation));
    List<Mutation> constrained =
        given.stream().filter(mutation -> isConstrained(mutation, catalog)).toList();
    Map<Key, Versioned<Entity>> stored =
        plan.read(
            constrained.stream()
                .filter(m -> !Version.ABSENT.equals(m.expected()))
                .map(Mutation::key));
    for (Mutation mutation : constrained) {
      Versioned<Entity> before = stored.get(mutation.key());
      if (!mutation.allows(before == null ? null : before.version())) {
        return null;
      }
      plan.mutations.put(
          mutation.key(), mutation.expecting(before == null ? Version.ABSENT : before.version()));
      plan.change(mutation.key(), before == null ? null : before.value(), mutation.stores());
    }
    return plan.finish(false);
  }

  /** A check of a stored entity, and the claims that it lacks. */
  static List<Mutation> forBuild(Mutation put, Backend backend, Catalog catalog, Call call) {
    ClaimPlan plan = new ClaimPlan(backend, catalog, call);
    plan.mutations.put(put.key(), Mutation.check(put.key(), requireNonNull(put.expected())));
    plan.change(put.key(), null, put.stores());
    return plan.finish(true);
  }

  static boolean isConstrained(Mutation mutation, Catalog catalog) {
    return mutation.writes() && isConstrained(mutation.key(), catalog);
  }

  static boolean isConstrained(Key key, Catalog catalog) {
    return !catalog.uniqueIndexes(KindName.of(key)).isEmpty();
  }

  private void change(Key key, @Nullable Entity before, @Nullable Entity after) {
    Map<Key, Index> had = Claims.of(before, catalog.uniqueIndexes(KindName.of(key)));
    Map<Key, Index> needs = Claims.of(after, catalog.uniqueIndexes(KindName.of(key)));
    if (needs.size() > Limits.UNIQUE_VALUES) {
      throw new LimitExceededException(
          key
              + " has more than "
              + Limits.UNIQUE_VALUES
              + " values in "
              + catalog.uniqueIndexes(KindName.of(key))
              + ". Give each value an entity of its own.");
    }
    had.keySet().stream()
        .filter(claim -> !needs.containsKey(claim))
        .forEach(claim -> released.put(claim, key));
    needs.forEach(
        (claim, index) -> {
          Wanted rival = had.containsKey(claim) ? null : wanted.put(claim, new Wanted(key, index));
          if (rival != null) {
            throw new DuplicateValueException(key, index, rival.holder);
          }
        });
  }

  private List<Mutation> finish(boolean keepOwn) {
    Map<Key, Versioned<Entity>> claims =
        read(Stream.concat(wanted.keySet().stream(), released.keySet().stream()).distinct());
    released.keySet().stream()
        .filter(claim -> !wanted.containsKey(claim))
        .forEach(
            claim -> {
              Versioned<Entity> held = claims.get(claim);
              // While an index is being built, the claim may be that of a duplicate.
              if (held != null && gaveUp(Claims.holder(held.value()), claim)) {
                mutations.put(claim, Mutation.delete(claim).expecting(held.version()));
              }
            });
    wanted.forEach(
        (claim, want) -> {
          Versioned<Entity> held = claims.get(claim);
          Key holder = held == null ? null : Claims.holder(held.value());
          if (holder != null && !holder.equals(want.holder) && needs(holder, claim)) {
            throw new DuplicateValueException(want.holder, want.index, holder);
          } else if (!keepOwn || !want.holder.equals(holder)) {
            mutations.put(
                claim,
                catalog
                    .put(Claims.create(claim, want.holder))
                    .expecting(held == null ? Version.ABSENT : held.version()));
          }
        });
    return List.copyOf(mutations.values());
  }

  private boolean gaveUp(Key holder, Key claim) {
    return isWritten(holder) && !needs(holder, claim);
  }

  private boolean isWritten(Key key) {
    Mutation mutation = mutations.get(key);
    return mutation != null && mutation.writes();
  }

  /**
   * Whether the holder has the claimed values once this commit is applied. If it takes them again
   * after this read it rewrites the claim, whose version the commit checks.
   */
  private boolean needs(Key holder, Key claim) {
    Entity entity;
    if (isWritten(holder)) {
      entity = requireNonNull(mutations.get(holder)).stores();
    } else {
      Versioned<Entity> stored = Reads.get(backend, holder, call);
      entity = stored == null ? null : stored.value();
    }
    return Claims.of(entity, catalog.uniqueIndexes(KindName.of(holder))).containsKey(claim);
  }

  private Map<Key, Versioned<Entity>> read(Stream<Key> keys) {
    return Reads.lookup(backend, keys.toList(), Consistency.STRONG, call);
  }
}
