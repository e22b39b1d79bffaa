package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the two catalogs equal in what they say of the named groups that are finished. Their kinds
 * are written under the source's catalog through the adapter, and under the target's without it.
 *
 * <p>A finish hands a group's declarations over to the target. From then on they change there
 * first, and the source takes them over whenever the adapter reads its catalog. Once the last group
 * has started, only the adapter may change them, and the whole catalog is mirrored; the adapter
 * then does not wait for the mirror to catch up, but syncs it. Thread-safe.
 */
final class TwoCatalogs {
  /** Two catalogs that agree. The target's is fenced. */
  private record Pair(Catalog source, Catalog target) {}

  private final Stores stores;
  private final Router router;
  private final RoutedReads reads;
  private volatile @Nullable Pair agreed;

  TwoCatalogs(Stores stores, Router router, RoutedReads reads) {
    this.stores = stores;
    this.router = router;
    this.reads = reads;
  }

  /** Reads keys. If the catalog is among them, it is one with which the target's agrees. */
  Map<Key, Versioned<Entity>> lookup(List<Key> keys, Consistency consistency, Call call) {
    while (true) {
      Map<Key, Versioned<Entity>> found = reads.lookup(keys, consistency, call);
      Versioned<Entity> stored = found.get(SystemKeys.CATALOG);
      if (stored == null || reconcile(Catalogs.read(stored), call)) {
        return found;
      }
    }
  }

  /** Returns whether the catalogs agreed. If they did not, the one that follows is brought up. */
  private boolean reconcile(Catalog own, Call call) {
    GroupSchema handed = handedOver(own, call);
    if (handed == null || agreeing(own, handed, call) != null) {
      return true;
    }
    Group rest = MoveFeatures.coverAll(own) ? Plan.load(stores, call).rest() : null;
    Gates gates = rest == null ? null : Gates.read(stores, rest, call);
    if (gates != null && !gates.isFinal()) {
      try {
        new Copier(stores, new Catalogs(stores, router), gates, () -> call)
            .sync(List.of(SystemKeys.CATALOG), 0);
      } catch (Gates.Moved ignored) {
        // The caller reads the catalog again, from whichever side now has it.
      }
      return false;
    }
    stores.update(
        Side.SOURCE,
        SystemKeys.CATALOG,
        stored ->
            Catalogs.parse(stored).isSameAs(own) ? following(stores, stored, handed, call) : stored,
        call);
    return false;
  }

  /** The source's catalog, as it is to be stored, with the target's declarations. */
  static @Nullable Entity following(
      Stores stores, @Nullable Entity source, GroupSchema handed, Call call) {
    Catalog own = Catalogs.parse(source);
    Catalog target = Catalogs.read(stores, Side.TARGET, call);
    return handed.agree(target, own) ? source : handed.copy(target, own).toEntity();
  }

  /** Sends a commit. If that changes the catalog, it is applied only once both sides have it. */
  Outcome commit(List<Mutation> mutations, Call call, Supplier<Outcome> send) {
    for (Mutation mutation : mutations) {
      if (mutation.key().equals(SystemKeys.CATALOG) && mutation.stores() != null) {
        return change(Catalogs.parse(mutation.stores()), mutation.expected(), call, send);
      }
    }
    return send.get();
  }

  private Outcome change(
      Catalog next, @Nullable Version expected, Call call, Supplier<Outcome> send) {
    boolean mirrored = MoveFeatures.coverAll(next);
    try {
      if (!mirrored && handedOver(next, call) != null && !changeTarget(next, expected, call)) {
        return Outcome.conflict();
      }
    } catch (StoreException e) {
      return Outcome.unwritten(e);
    }
    Outcome outcome = send.get();
    try {
      if (outcome.status() == Outcome.Status.APPLIED && mirrored) {
        reconcile(next, call);
      } else if (outcome.status() == Outcome.Status.APPLIED && MoveFeatures.any(next)) {
        showCutOverGroups(call);
      }
      return outcome;
    } catch (StoreException e) {
      return Outcome.unknown(e);
    }
  }

  /** It asks the gates, as this process may not have used a group since its cutover. */
  private void showCutOverGroups(Call call) {
    Plan plan = Plan.load(stores, call);
    for (Group group : plan.rest() == null ? plan.groups() : List.<Group>of()) {
      Gate.Role role = Gate.read(stores, group, Side.SOURCE, call).role();
      if (role == Gate.Role.FROZEN || role == Gate.Role.MIRROR) {
        showOnTarget(stores, plan, group, call);
      }
    }
  }

  /**
   * Gives the target a group's declarations while the source still decides them, for the processes
   * that read it there without the adapter.
   */
  static void showOnTarget(Stores stores, Plan plan, Group group, Call call) {
    GroupSchema schema = new GroupSchema(plan, each -> Plan.isSame(group, each));
    stores.update(
        Side.TARGET,
        SystemKeys.CATALOG,
        stored -> {
          Catalog own = Catalogs.parse(stored);
          Catalog source = Catalogs.read(stores, Side.SOURCE, call);
          if (!MoveFeatures.any(source)
              && source.era() != Catalog.Era.CURRENT
              && own.era() == Catalog.Era.CURRENT) {
            // The first release began this move and has written the target, which is no new store.
            return source.toEntity();
          }
          return MoveFeatures.isHandedOver(group, source) || schema.agree(source, own)
              ? stored
              : schema.copy(source, own).toEntity();
        },
        call);
  }

  /** Returns false if either catalog has changed since the caller read the source's. */
  private boolean changeTarget(Catalog next, @Nullable Version expected, Call call) {
    Versioned<Entity> stored = stores.get(Side.SOURCE, SystemKeys.CATALOG, call);
    if (expected != null && !expected.equals(Records.version(stored))) {
      return false;
    }
    Catalog before = Catalogs.read(stored);
    GroupSchema handed = handedOver(before, call);
    if (handed == null || handed.agree(before, next)) {
      return true;
    }
    Entity written =
        stores.update(
            Side.TARGET,
            SystemKeys.CATALOG,
            own ->
                handed.agree(Catalogs.parse(own), before)
                    ? handed.copy(next, Catalogs.parse(own)).toEntity()
                    : own,
            call);
    return handed.agree(Catalogs.parse(written), next);
  }

  /**
   * The catalog with which an embedded target can tell whether a write that was planned under the
   * source's is stale.
   */
  Catalog fencedOnTarget(Catalog planned, Call call) {
    Pair known = agreed;
    if (known != null && known.source.isSameAs(planned)) {
      return known.target;
    }
    GroupSchema handed = handedOver(planned, call);
    if (handed == null) {
      return planned;
    }
    Catalog target = agreeing(planned, handed, call);
    // The source's catalog is never the target's own, so the target turns that write away.
    return target == null ? planned.withFence(true) : target;
  }

  /** The target's catalog as it is now, fenced; null if it disagrees with the source's. */
  private @Nullable Catalog agreeing(Catalog source, GroupSchema handed, Call call) {
    Catalog target = Catalogs.read(stores, Side.TARGET, call);
    if (!handed.agree(source, target)) {
      agreed = null;
      return null;
    }
    Pair pair = new Pair(source, target.withFence(target.revision() > 0));
    agreed = pair;
    return pair.target;
  }

  /** What the source's catalog shares with the target's; null if nothing, or if it has moved. */
  private @Nullable GroupSchema handedOver(Catalog catalog, Call call) {
    return MoveFeatures.anyHandedOver(catalog)
            && router.route(KindName.of(SystemKeys.CATALOG), call).side() == Side.SOURCE
        ? MoveFeatures.handedOver(router.plan(call), catalog)
        : null;
  }
}
