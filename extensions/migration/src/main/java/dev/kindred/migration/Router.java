package dev.kindred.migration;

import static java.util.Objects.requireNonNull;

import dev.kindred.DeadlineExceededException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This process's knowledge of the plan and the gates. It may be stale; commits and reads check it.
 */
final class Router {
  /** How long one side may stay silent before the other is asked. It doubles each time. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final Duration FREEZE_POLL = Duration.ofMillis(25);

  private final Stores stores;
  private final Environment environment;
  private final Pairing pairing;
  private final Map<String, Route> routes = new ConcurrentHashMap<>();
  private volatile @Nullable Route unmoved;

  /** Held for its lease times, which never change once there is a catalog. */
  private volatile Catalog times = Catalog.EMPTY;

  Router(Stores stores) {
    this.stores = stores;
    this.environment = stores.environment();
    this.pairing = new Pairing(stores);
  }

  Route route(KindName kind, Call call) {
    return route(plan -> plan.groupOf(kind), call);
  }

  /**
   * The route of the group that the function picks. Kinds leave a group only if it is cancelled.
   */
  Route route(Function<Plan, @Nullable Group> pick, Call call) {
    Route known = unmoved;
    Route route = known == null ? null : moving(pick.apply(known.plan()), call);
    if (route != null) {
      return route;
    }
    Route fresh = known != null && known.isLeased(environment) ? known : loadPlan(call);
    route = moving(pick.apply(fresh.plan()), call);
    return route == null ? fresh : route;
  }

  /** The plan, no older than its lease unless it can no longer gain a group. */
  Plan plan(Call call) {
    route(Plan::rest, call);
    return requireNonNull(unmoved).plan();
  }

  /** The routes of all kinds. */
  List<Route> all(Call call) {
    Route rest = route(Plan::rest, call);
    List<Route> all = new ArrayList<>(List.of(rest));
    for (Group group : requireNonNull(unmoved).plan().groups()) {
      Route route = group.members().isAll() ? null : moving(group, call);
      if (route != null) {
        all.add(route);
      }
    }
    return all;
  }

  private @Nullable Route moving(@Nullable Group group, Call call) {
    if (group == null) {
      return null;
    }
    Route route = routes.get(group.id());
    if (route == null) {
      route = resolve(group, call);
      routes.put(group.id(), route);
    }
    return route.isCancelled() ? null : route;
  }

  /** Whether a read that has just ended was made on the primary. */
  boolean heldThroughRead(Route route, Call call) {
    return route.isLeased(environment) || confirm(route, call);
  }

  /** Asks the stores whether the route is still right, and forgets it if not. */
  private boolean confirm(Route route, Call call) {
    if (route.isUnmoved()) {
      return loadPlan(call).plan().equals(route.plan());
    }
    Gates frozen = route.frozenGates();
    Gate gate = frozen == null ? route.gate() : frozen.mirror();
    long readAt = environment.nanoTime();
    boolean holds = false;
    try {
      holds = gate == null || gate.stillHolds(stores, call);
    } finally {
      if (!holds) {
        routes.remove(route.id(), route);
      } else if (frozen == null) {
        route.renew(readAt);
      }
    }
    return holds;
  }

  /** Whether the route's gate cannot be what a commit conflicted with. Else it is forgotten. */
  boolean isBlameless(Route route, Call call) {
    Gate gate = route.gate();
    boolean unchanged = gate == null || gate.isUnchanged(stores, call);
    if (!unchanged) {
      routes.remove(route.id(), route);
    }
    return unchanged;
  }

  /**
   * Notes that a side failed to answer. It may have become the mirror, so the other will be asked.
   */
  void doubt(Route route) {
    if (route.gate() != null
        && route.frozenGates() == null
        && route.age(environment.nanoTime()) > PATIENCE.toNanos() / 2) {
      routes.remove(route.id(), route);
    }
  }

  /**
   * Waits until a freeze is over. One that outlasts its limit has lost its coordinator, and is
   * ended.
   */
  void awaitThaw(Route route, Gates frozen, Call call) {
    while (confirm(route, call)) {
      if (route.age(environment.nanoTime()) > frozen.group().freezeLimit().toNanos()) {
        frozen.abort(stores, call);
      } else if (call.remaining().compareTo(FREEZE_POLL) <= 0) {
        throw new DeadlineExceededException(
            new MigrationException(
                "a cutover of group " + frozen.group().name() + " holds writes"));
      } else {
        environment.sleep(FREEZE_POLL);
      }
    }
  }

  /** Finds the primary. While there is one, the mirror need not answer. */
  private Route resolve(Group group, Call call) {
    return patiently(
        call,
        probe -> {
          StoreException failure = null;
          for (Side side : Side.values()) {
            try {
              long readAt = environment.nanoTime();
              Gate gate = Gate.read(stores, group, side, probe.get());
              if (gate.role() == Gate.Role.PRIMARY || gate.role() == Gate.Role.SOLO) {
                return Route.through(gate, readAt);
              }
            } catch (StoreException e) {
              failure = e;
            }
          }
          if (failure != null) {
            throw failure;
          }
          long readAt = environment.nanoTime();
          Gates gates = Gates.read(stores, group, probe.get());
          return gates.isFrozen()
              ? Route.frozen(gates, readAt)
              : Route.through(gates.primary(), readAt);
        });
  }

  private Route loadPlan(Call call) {
    Route loaded =
        patiently(
            call,
            probe -> {
              try {
                return readPlan(probe.get());
              } catch (MigrationException e) {
                throw e;
              } catch (StoreException e) {
                return planFromTarget(e, probe.get());
              }
            });
    unmoved = loaded;
    return loaded;
  }

  /** The catalog is read first: a start that finds none knows that nobody holds a lease. */
  private Route readPlan(Call call) {
    Catalog catalog = times;
    if (catalog.revision() == 0) {
      catalog = Catalogs.read(stores, Side.SOURCE, call);
      times = catalog;
    }
    long readAt = environment.nanoTime();
    Plan plan = Plan.load(stores, call);
    pairing.check(plan, catalog.revision() == 0, call);
    return Route.unmoved(plan, catalog, readAt);
  }

  /** Lets a process start without the source, once all kinds are moving. */
  private Route planFromTarget(StoreException sourceFailure, Call call) {
    if (unmoved == null) {
      try {
        Plan copy = Plan.read(Records.value(stores.get(Side.TARGET, Plan.INCOMING, call)));
        if (moving(copy.rest(), Call.within(PATIENCE.multipliedBy(3))) != null) {
          return Route.unmoved(copy, Catalog.EMPTY, environment.nanoTime());
        }
      } catch (StoreException e) {
        sourceFailure.addSuppressed(e);
      }
    }
    throw sourceFailure;
  }

  /** Retries a search in which no single store may use up the whole deadline. */
  private Route patiently(Call call, Function<Supplier<Call>, Route> search) {
    Backoff backoff = new Backoff(call);
    for (int round = 0; ; round++) {
      long patience = PATIENCE.toNanos() << Math.min(round, 10);
      try {
        return search.apply(() -> call.endingBy(System.nanoTime() + patience));
      } catch (UnavailableException e) {
        environment.backOff(backoff, e);
      }
    }
  }
}
