package dev.kindred.migration;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sorts writes by group, and sends each to its primary once that takes writes. */
final class RoutedWrites {
  private final Stores stores;
  private final Router router;
  private final RoutedReads reads;
  private final TwoCatalogs catalogs;
  private final MirrorWorker mirror;
  private final GatedCommits gated;
  private volatile Catalog lastFenced = Catalog.EMPTY;

  /** The mutations of one commit that belong to one group. */
  private record Part(Route route, List<Mutation> mutations) {
    Set<String> kinds() {
      Set<String> kinds = new TreeSet<>();
      mutations.forEach(
          each -> kinds.add(SystemKeys.ownerKind(each.key()).orElse(each.key().kind())));
      kinds.remove(SystemKeys.RECEIPT);
      return kinds;
    }
  }

  RoutedWrites(
      Stores stores, Router router, RoutedReads reads, TwoCatalogs catalogs, MirrorWorker mirror) {
    this.stores = stores;
    this.router = router;
    this.reads = reads;
    this.catalogs = catalogs;
    this.mirror = mirror;
    this.gated = new GatedCommits(stores, mirror);
  }

  Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    try {
      while (true) {
        List<Part> parts = writableParts(mutations, call);
        Outcome outcome = send(parts, catalog, call);
        boolean objection =
            outcome.status() == Outcome.Status.CONFLICT
                || outcome.status() == Outcome.Status.REFUSED;
        // An objection is the caller's only if the routes were right.
        if (!objection || parts.stream().allMatch(part -> router.isBlameless(part.route, call))) {
          return outcome;
        }
      }
    } catch (StoreException e) {
      return Outcome.unwritten(e);
    }
  }

  private Outcome send(List<Part> parts, Catalog catalog, Call call) {
    Side side = parts.get(0).route.side();
    if (parts.stream().anyMatch(part -> part.route.side() != side)) {
      return Outcome.refused(spanning(parts));
    }
    List<Mutation> all = new ArrayList<>();
    List<GatedCommits.Share> shares = new ArrayList<>();
    Call bounded = call;
    for (Part part : parts) {
      List<Key> written = new ArrayList<>();
      for (Mutation mutation : part.mutations) {
        Mutation own = side.untagged(mutation);
        if (own == null) {
          return Outcome.conflict();
        }
        all.add(own);
        if (own.writes()) {
          written.add(own.key());
        }
      }
      Gate gate = part.route.gate();
      if (gate != null) {
        shares.add(new GatedCommits.Share(gate, written));
        parts.stream()
            .filter(other -> !other.route.id().equals(part.route.id()))
            .forEach(other -> mirror.entangled(gate.group(), other.kinds()));
      }
      bounded = part.route.bound(bounded, stores.environment().nanoTime());
    }
    Catalog tested = shares.isEmpty() ? fenced(side, catalog, call) : catalog;
    Outcome outcome = gated.commit(side, all, shares, tested, bounded);
    if (outcome.status() != Outcome.Status.APPLIED && outcome.status() != Outcome.Status.CONFLICT) {
      parts.forEach(part -> router.doubt(part.route));
    }
    return outcome;
  }

  /**
   * The catalog for a write without a gate. Before and after a move, other processes may use one
   * side alone. If it is embedded they change the schema without waiting for leases, and count on
   * it to turn stale writes away.
   */
  private Catalog fenced(Side side, Catalog catalog, Call call) {
    if (catalog.revision() == 0 || !stores.on(side).traits().fenced()) {
      return catalog;
    }
    Route home = router.route(KindName.of(SystemKeys.CATALOG), call);
    if (home.gate() != null) {
      return catalog;
    } else if (home.side() != side) {
      return side == Side.TARGET ? catalogs.fencedOnTarget(catalog, call) : catalog;
    }
    Catalog known = lastFenced;
    if (!known.isSameAs(catalog)) {
      known = catalog.withFence(true);
      lastFenced = known;
    }
    return known;
  }

  private static InvalidInputException spanning(List<Part> parts) {
    Map<Side, Set<String>> kinds = new EnumMap<>(Side.class);
    parts.forEach(
        part ->
            kinds.computeIfAbsent(part.route.side(), side -> new TreeSet<>()).addAll(part.kinds()));
    return new InvalidInputException(
        "The transaction spans two stores: the primary of "
            + kinds.get(Side.SOURCE)
            + " is the source, and that of "
            + kinds.get(Side.TARGET)
            + " is the target. Kinds that share transactions must move in one group; roll the cutover back, or split the transaction.");
  }

  /** Sorts mutations by group, once none of their groups is frozen. */
  private List<Part> writableParts(List<Mutation> mutations, Call call) {
    while (true) {
      List<Part> parts = parts(mutations, call);
      if (parts.size() > 1) {
        // A group that started during the sorting has its keys in two parts, as if they spanned
        // two.
        parts = parts(mutations, call);
      }
      boolean waited = false;
      for (Part part : parts) {
        Gates frozen = part.route.frozenGates();
        if (frozen != null) {
          router.awaitThaw(part.route, frozen, call);
          waited = true;
        }
      }
      if (!waited) {
        return parts;
      }
    }
  }

  private List<Part> parts(List<Mutation> mutations, Call call) {
    Map<String, Part> parts = new LinkedHashMap<>();
    List<Mutation> anywhere = new ArrayList<>();
    for (Mutation mutation : mutations) {
      Route route = route(mutation, call);
      (route == null
              ? anywhere
              : parts.computeIfAbsent(route.id(), id -> new Part(route, new ArrayList<>()))
                  .mutations)
          .add(mutation);
    }
    if (parts.isEmpty()) {
      return List.of(new Part(router.route(Plan.RECEIPTS, call), anywhere));
    }
    parts.values().iterator().next().mutations.addAll(anywhere);
    return List.copyOf(parts.values());
  }

  /** Null for a receipt that neither exists nor is written, which belongs to no group. */
  private @Nullable Route route(Mutation mutation, Call call) {
    KindName kind = KindName.of(mutation.key());
    if (!kind.equals(Plan.RECEIPTS)) {
      return router.route(kind, call);
    }
    Entity receipt =
        mutation.stores() != null || Version.ABSENT.equals(mutation.expected())
            ? mutation.stores()
            : Records.value(reads.lookup(List.of(mutation.key()), call).get(mutation.key()));
    return receipt == null ? null : router.route(plan -> plan.groupOf(receipt), call);
  }

  List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return batch(
        mutations,
        (part, outcomes) -> {
          if (part.route.gate() == null) {
            direct(
                part,
                own ->
                    stores
                        .on(part.route.side())
                        .write(
                            own,
                            fenced(part.route.side(), catalog, call),
                            part.route.bound(call, stores.environment().nanoTime())),
                outcomes);
          } else {
            for (List<Mutation> chunk : Chunks.ofCommits(part.mutations, Limits.TRANSACTION_KEYS)) {
              commitOrHalve(chunk, catalog, call, outcomes);
            }
          }
        },
        call);
  }

  /**
   * A gate can be checked only in a commit. One that fails is halved, to find the keys at fault.
   */
  private void commitOrHalve(
      List<Mutation> chunk, Catalog catalog, Call call, Map<Key, Outcome> outcomes) {
    Outcome outcome = commit(chunk, catalog, call);
    if (chunk.size() > 1
        && (outcome.status() == Outcome.Status.CONFLICT
            || outcome.status() == Outcome.Status.REFUSED)) {
      Parts.of(chunk, (chunk.size() + 1) / 2)
          .forEach(half -> commitOrHalve(half, catalog, call, outcomes));
    } else {
      chunk.forEach(mutation -> outcomes.put(mutation.key(), outcome));
    }
  }

  /**
   * Reindexing changes no value, so it needs no gate. A marker follows it, which has the mirror
   * indexed under this catalog too.
   */
  List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return batch(
        mutations,
        (part, outcomes) -> {
          Side side = part.route.side();
          Map<Key, Outcome> onPrimary = new HashMap<>();
          direct(
              new Part(part.route, reread(part, catalog, call)),
              own -> stores.on(side).reindex(own, catalog, call),
              onPrimary);
          for (List<Key> keys :
              Parts.of(
                  part.mutations.stream().map(Mutation::key).toList(), Limits.TRANSACTION_KEYS)) {
            Outcome requested = requestSync(part.route, keys, catalog, call);
            for (Key key : keys) {
              outcomes.put(
                  key,
                  requested.status() == Outcome.Status.APPLIED
                      ? onPrimary.getOrDefault(key, Outcome.conflict())
                      : Outcome.notApplied(requested.cause()));
            }
          }
        },
        call);
  }

  /**
   * Plans anew what was read before a cutover. A conflict would not do: it tells an index build
   * that a writer has indexed the entity.
   */
  private List<Mutation> reread(Part part, Catalog catalog, Call call) {
    Side side = part.route.side();
    List<Mutation> current = new ArrayList<>();
    List<Key> foreign = new ArrayList<>();
    for (Mutation mutation : part.mutations) {
      if (side.untagged(mutation) == null) {
        foreign.add(mutation.key());
      } else {
        current.add(mutation);
      }
    }
    for (Versioned<Entity> stored : stores.lookup(side, foreign, call).values()) {
      current.add(catalog.put(stored.value()).expecting(side.tagged(stored.version())));
    }
    return current;
  }

  private Outcome requestSync(Route route, List<Key> keys, Catalog catalog, Call call) {
    Gate gate = route.gate();
    if (gate == null) {
      return Outcome.applied();
    }
    Outcome outcome = gated.requestSync(new GatedCommits.Share(gate, keys), catalog, call);
    if (outcome.status() != Outcome.Status.APPLIED) {
      router.isBlameless(route, call);
    }
    return outcome;
  }

  private static void direct(
      Part part, Function<List<Mutation>, List<Outcome>> request, Map<Key, Outcome> outcomes) {
    List<Mutation> own = new ArrayList<>();
    for (Mutation mutation : part.mutations) {
      Mutation untagged = part.route.side().untagged(mutation);
      if (untagged == null) {
        outcomes.put(mutation.key(), Outcome.conflict());
      } else {
        own.add(untagged);
      }
    }
    List<Outcome> answers = own.isEmpty() ? List.of() : request.apply(own);
    for (int i = 0; i < own.size(); i++) {
      outcomes.put(own.get(i).key(), answers.get(i));
    }
  }

  /** Runs a batch group by group. A failure falls only to the keys that have no outcome yet. */
  private List<Outcome> batch(
      List<Mutation> mutations, BiConsumer<Part, Map<Key, Outcome>> run, Call call) {
    Map<Key, Outcome> outcomes = new HashMap<>();
    try {
      writableParts(mutations, call).forEach(part -> run.accept(part, outcomes));
    } catch (StoreException e) {
      mutations.forEach(mutation -> outcomes.putIfAbsent(mutation.key(), Outcome.unwritten(e)));
    }
    return mutations.stream()
        .map(mutation -> requireNonNull(outcomes.get(mutation.key())))
        .toList();
  }
}
