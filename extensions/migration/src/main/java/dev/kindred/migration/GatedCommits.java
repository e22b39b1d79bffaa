package dev.kindred.migration;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Commits on a primary, so that they land only under its gates and always reach the mirror. */
final class GatedCommits {
  private static final int COMMIT_MUTATIONS = 100;

  /** The least time that a commit gets after its markers, whatever its catalog says. */
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(10);

  /**
   * A rewrite locks its copy of the gate against other commits, where a check shares it. So a
   * process has few of them under way, and none for a while after one met contention.
   */
  private static final int REWRITES_AT_ONCE = 4;

  private static final Duration AFTER_CONTENTION = Duration.ofMinutes(1);

  /** A moving group that a commit touches, and the keys that it writes there. */
  record Share(Gate gate, List<Key> written) {}

  private record Pending(Gate gate, Marker marker) {}

  private final Stores stores;
  private final MirrorWorker mirror;
  private final Semaphore rewrites = new Semaphore(REWRITES_AT_ONCE);
  private volatile long rewriteFrom;

  GatedCommits(Stores stores, MirrorWorker mirror) {
    this.stores = stores;
    this.mirror = mirror;
    this.rewriteFrom = stores.environment().nanoTime();
  }

  /** A conflict may be with a gate. */
  Outcome commit(
      Side side, List<Mutation> mutations, List<Share> shares, Catalog catalog, Call call) {
    List<Pending> markers =
        shares.stream()
            .filter(share -> !share.written.isEmpty())
            .map(share -> pending(share, catalog))
            .toList();
    if (mutations.size() + shares.size() + markers.size() > COMMIT_MUTATIONS) {
      return commitAfterMarkers(side, mutations, shares, catalog, call);
    }
    List<Mutation> all = new ArrayList<>(mutations);
    markers.forEach(each -> all.add(each.marker.put()));
    Outcome outcome = send(stores.on(side), all, shares, !markers.isEmpty(), catalog, call);
    // On a busy store, most such commits met another on their copy of the gate. A pause would not
    // help them, and pauses double, so a few unlucky commits would wait for seconds.
    if (outcome.status() == Outcome.Status.NOT_APPLIED && !shares.isEmpty() && !call.expired()) {
      outcome = send(stores.on(side), all, shares, !markers.isEmpty(), catalog, call);
    }
    if (outcome.status() == Outcome.Status.APPLIED) {
      markers.forEach(each -> mirror.written(each.gate.group(), each.marker));
    }
    return outcome;
  }

  /** Has the keys synced, though this commit does not write them. */
  Outcome requestSync(Share share, Catalog catalog, Call call) {
    return commit(share.gate.side(), List.of(), List.of(share), catalog, call);
  }

  private Pending pending(Share share, Catalog catalog) {
    return new Pending(
        share.gate,
        Marker.create(share.gate.group(), stores.environment().newId(), share.written, catalog));
  }

  private Outcome send(
      Backend backend,
      List<Mutation> mutations,
      List<Share> shares,
      boolean writes,
      Catalog catalog,
      Call call) {
    List<Mutation> all = new ArrayList<>(mutations);
    boolean rewrite =
        writes
            && backend.traits().rewritesToCheck()
            && all.stream().allMatch(Mutation::writes)
            && stores.environment().nanoTime() - rewriteFrom >= 0
            && rewrites.tryAcquire();
    try {
      shares.forEach(
          share -> all.add(rewrite ? share.gate.rewrite(stores) : share.gate.check(stores)));
      Outcome outcome = backend.commit(all, catalog, call);
      if (rewrite && !isDecided(outcome)) {
        rewriteFrom = stores.environment().nanoTime() + AFTER_CONTENTION.toNanos();
      }
      return outcome;
    } finally {
      if (rewrite) {
        rewrites.release();
      }
    }
  }

  private static boolean isDecided(Outcome outcome) {
    return outcome.status() != Outcome.Status.NOT_APPLIED
        && outcome.status() != Outcome.Status.UNKNOWN;
  }

  /**
   * For a commit with no room for gates and markers. Its markers go first, under the gates, and are
   * held: nobody clears them, and so no cutover completes, until the commit has ended or its
   * deadline is long past. It is acknowledged only once it is certain to be synced.
   */
  private Outcome commitAfterMarkers(
      Side side, List<Mutation> mutations, List<Share> shares, Catalog catalog, Call call) {
    long startedAt = stores.environment().nanoTime();
    Duration timeout = Collections.max(List.of(catalog.commitTimeout(), LEAST_TIMEOUT));
    List<Pending> held = new ArrayList<>();
    for (Share share : shares) {
      Marker marker = pending(share, catalog).marker.heldFor(timeout.plus(timeout.dividedBy(2)));
      Outcome outcome =
          stores.on(side).commit(List.of(share.gate.check(stores), marker.put()), catalog, call);
      if (outcome.status() != Outcome.Status.APPLIED) {
        release(held, catalog, call);
        return isDecided(outcome) ? outcome : Outcome.notApplied(outcome.cause());
      }
      held.add(new Pending(share.gate, marker));
    }
    long left = timeout.toNanos() - (stores.environment().nanoTime() - startedAt);
    Outcome outcome =
        stores.on(side).commit(mutations, catalog, call.endingBy(System.nanoTime() + left));
    if (outcome.status() == Outcome.Status.UNKNOWN) {
      return outcome;
    }
    return release(held, catalog, call) || outcome.status() != Outcome.Status.APPLIED
        ? outcome
        : Outcome.unknown(new MigrationException("The commit may have landed after a cutover"));
  }

  /** Returns whether the keys of all the markers will be synced after this call began. */
  private boolean release(List<Pending> held, Catalog catalog, Call call) {
    boolean certain = true;
    for (Pending each : held) {
      try {
        if (each.marker.release(stores, each.gate.side(), call)) {
          mirror.written(each.gate.group(), each.marker.heldFor(Duration.ZERO));
        } else {
          certain &=
              requestSync(new Share(each.gate, each.marker.keys()), catalog, call).status()
                  == Outcome.Status.APPLIED;
        }
      } catch (StoreException e) {
        certain = false;
      }
    }
    return certain;
  }
}
