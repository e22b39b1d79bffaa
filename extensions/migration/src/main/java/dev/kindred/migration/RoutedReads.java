package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads from the primary, and reads again if it turns out to have been one no longer. */
final class RoutedReads {
  private final Stores stores;
  private final Router router;
  private final BiConsumer<Group, Supplier<List<Key>>> sampler;

  /** The sampler is told of each read from a group that is mirrored. */
  RoutedReads(Stores stores, Router router, BiConsumer<Group, Supplier<List<Key>>> sampler) {
    this.stores = stores;
    this.router = router;
    this.sampler = sampler;
  }

  Map<Key, Versioned<Entity>> lookup(List<Key> keys, Call call) {
    return lookup(keys, Consistency.STRONG, call);
  }

  Map<Key, Versioned<Entity>> lookup(List<Key> keys, Consistency consistency, Call call) {
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    for (List<Key> left = keys; !left.isEmpty(); ) {
      Map<Route, List<Key>> byRoute = new LinkedHashMap<>();
      List<Key> receipts = new ArrayList<>();
      for (Key key : left) {
        KindName kind = KindName.of(key);
        (kind.equals(Plan.RECEIPTS)
                ? receipts
                : byRoute.computeIfAbsent(router.route(kind, call), route -> new ArrayList<>()))
            .add(key);
      }
      List<Key> again = new ArrayList<>();
      byRoute.forEach(
          (route, own) -> {
            Map<Key, Versioned<Entity>> answer = lookup(route, own, consistency, call);
            if (router.heldThroughRead(route, call)) {
              found.putAll(answer);
              sample(route, () -> own);
            } else {
              again.addAll(own);
            }
          });
      if (!receipts.isEmpty()) {
        found.putAll(receipts(receipts, call));
      }
      left = again;
    }
    return found;
  }

  /** A failure is thrown at once, so that the caller's retry finds the primary anew. */
  private Map<Key, Versioned<Entity>> lookup(
      Route route, List<Key> keys, Consistency consistency, Call call) {
    Side side = route.side();
    Lookup answer = on(route, backend -> backend.lookup(keys, consistency, call));
    if (answer.deferred().isEmpty()) {
      return side.tagged(answer.found());
    }
    Map<Key, Versioned<Entity>> found = new HashMap<>(answer.found());
    found.putAll(stores.lookup(side, answer.deferred(), call));
    return side.tagged(found);
  }

  ScanResult scan(Scan scan, Call call) {
    if (scan.range().kind().equals(Plan.RECEIPTS)) {
      return onEveryPrimary(routes -> scanReceipts(scan, routes, call), call);
    }
    return onPrimary(
        scan.range().kind(),
        route -> {
          ScanResult result = scan(route, scan, call);
          sample(route, () -> result.rows().stream().map(row -> row.entity().key()).toList());
          return result;
        },
        call);
  }

  private ScanResult scan(Route route, Scan scan, Call call) {
    ScanResult own = on(route, backend -> backend.scan(scan, call));
    return route.side().tagged(own);
  }

  /** A snapshot of the side that is the primary of everything. Two sides have none in common. */
  Optional<Backend> snapshot(Call call) {
    while (true) {
      List<Route> routes = router.all(call);
      Side side = routes.get(0).side();
      if (routes.stream().anyMatch(route -> route.side() != side)) {
        return Optional.empty();
      }
      Optional<Backend> view = on(routes.get(0), backend -> backend.snapshot(call));
      boolean held = false;
      try {
        held = routes.stream().allMatch(route -> router.heldThroughRead(route, call));
      } finally {
        if (!held) {
          view.ifPresent(Backend::close);
        }
      }
      if (held) {
        return view.map(own -> new PrimarySnapshot(own, side));
      }
    }
  }

  OptionalLong count(Scan scan, Call call) {
    return scan.range().kind().equals(Plan.RECEIPTS)
        ? OptionalLong.empty()
        : ask(scan.range().kind(), backend -> backend.count(scan, call), call);
  }

  /** Puts a question to the primary of a kind. */
  <T> T ask(KindName kind, Function<Backend, T> question, Call call) {
    return onPrimary(kind, route -> on(route, question), call);
  }

  Set<KindName> kinds(Call call) {
    return onEveryPrimary(
        routes -> {
          Set<KindName> kinds = new HashSet<>();
          for (Route route : routes) {
            for (KindName kind : on(route, backend -> backend.kinds(call))) {
              if (kind.equals(Plan.RECEIPTS)
                  || (!Records.isOwn(kind) && router.route(kind, call).side() == route.side())) {
                kinds.add(kind);
              }
            }
          }
          return kinds;
        },
        call);
  }

  /** A receipt's key does not tell its group, so it is sought wherever there is a primary. */
  private Map<Key, Versioned<Entity>> receipts(List<Key> keys, Call call) {
    return onEveryPrimary(
        routes -> {
          Map<Key, Versioned<Entity>> found = new HashMap<>();
          for (Route route : routes) {
            for (Versioned<Entity> receipt :
                lookup(route, keys, Consistency.STRONG, call).values()) {
              if (isOriginal(receipt.value(), route, call)) {
                found.put(receipt.value().key(), receipt);
              }
            }
          }
          return found;
        },
        call);
  }

  private ScanResult scanReceipts(Scan scan, Collection<Route> routes, Call call) {
    List<Row> rows = new ArrayList<>();
    List<byte[]> stops = new ArrayList<>();
    for (Route route : routes) {
      ScanResult result = scan(route, scan.withoutHints(), call);
      result.rows().stream()
          .filter(row -> isOriginal(row.entity(), route, call))
          .forEach(rows::add);
      Optional.ofNullable(result.resumeAfter()).ifPresent(stops::add);
    }
    rows.sort(Comparator.comparing(Row::position, scan.order()));
    if (rows.size() > scan.limit()) {
      stops.add(rows.get(scan.limit() - 1).position());
    }
    byte[] stop = stops.stream().min(scan.order()).orElse(null);
    rows.removeIf(row -> stop != null && scan.order().compare(row.position(), stop) > 0);
    return new ScanResult(rows, stop);
  }

  private boolean isOriginal(Entity receipt, Route foundOn, Call call) {
    return router.route(plan -> plan.groupOf(receipt), call).side() == foundOn.side();
  }

  private <T> T onPrimary(KindName kind, Function<Route, T> read, Call call) {
    while (true) {
      Route route = router.route(kind, call);
      T answer = read.apply(route);
      if (router.heldThroughRead(route, call)) {
        return answer;
      }
    }
  }

  /** Reads with one route for each side that is the primary of anything. */
  private <T> T onEveryPrimary(Function<Collection<Route>, T> read, Call call) {
    while (true) {
      List<Route> routes = router.all(call);
      Map<Side, Route> bySide = new EnumMap<>(Side.class);
      routes.forEach(route -> bySide.put(route.side(), route));
      T answer = read.apply(bySide.values());
      if (routes.stream().allMatch(route -> router.heldThroughRead(route, call))) {
        return answer;
      }
    }
  }

  private <T> T on(Route route, Function<Backend, T> read) {
    try {
      return read.apply(stores.on(route.side()));
    } catch (StoreException e) {
      router.doubt(route);
      throw e;
    }
  }

  private void sample(Route route, Supplier<List<Key>> keys) {
    Gate gate = route.gate();
    if (gate != null) {
      sampler.accept(gate.group(), keys);
    }
  }
}
