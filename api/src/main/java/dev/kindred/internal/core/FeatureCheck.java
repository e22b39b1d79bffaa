package dev.kindred.internal.core;

import dev.kindred.Entity;
import dev.kindred.FeatureRequiredException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Catalog.Feature;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Leases;
import dev.kindred.spi.support.SystemRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what the features of a catalog keep this process from doing. Thread-safe. */
final class FeatureCheck {
  /** Stands for whatever a store holds. Only a feature over all kinds but some covers it. */
  static final KindName ANY_KIND = new KindName("", "this store");

  static final String MOVE = SystemRecords.MOVE;
  private static final Key OUTGOING_MOVE = SystemKeys.of("Migration.Plan", "outgoing");

  /** The record of a condition, and the time from just before it was read. */
  private record Seen(@Nullable Entity record, long readAt) {}

  private final Backend backend;
  private final SystemRecords records;
  private final Map<Key, Seen> seen = new ConcurrentHashMap<>();

  FeatureCheck(Backend backend) {
    this.backend = backend;
    this.records = new SystemRecords(backend);
  }

  /** Whether the catalog has a feature that this process does not honour. */
  boolean lacksAny(Catalog catalog) {
    for (Feature feature : catalog.features()) {
      if (!backend.traits().honours(feature.name())) {
        return true;
      }
    }
    return false;
  }

  /** The error for reading or writing the kinds, or null if that is allowed. */
  @Nullable StoreException refusal(
      List<KindName> kinds, Catalog catalog, boolean reading, Call call) {
    // One reading of a record decides all features, or a change between two could slip past both.
    Map<Key, Seen> readings = new HashMap<>();
    for (Feature feature : catalog.features()) {
      if ((feature.reads() || !reading) && !backend.traits().honours(feature.name())) {
        for (KindName kind : kinds) {
          if (feature.covers(kind) && holdsHere(feature, readings, catalog, call)) {
            return new FeatureRequiredException(
                feature.name(),
                "This process may not "
                    + (reading ? "read " : "write ")
                    + kind.kind()
                    + ". "
                    + feature.wayOut());
          }
        }
      }
    }
    return null;
  }

  /** Has the records of all conditions read again. */
  void forget() {
    seen.clear();
  }

  private boolean holdsHere(Feature feature, Map<Key, Seen> readings, Catalog catalog, Call call) {
    Feature.Condition where = feature.where();
    return where == null
        || where.isMetBy(
            readings.computeIfAbsent(where.record(), key -> read(key, catalog, call)).record);
  }

  private Seen read(Key key, Catalog catalog, Call call) {
    long now = Leases.start();
    Seen known = seen.get(key);
    if (known == null
        || !backend.traits().roundTrips()
        || !Leases.holds(known.readAt, catalog.lease().toNanos())) {
      known = new Seen(records.get(key, call), now);
      seen.put(key, known);
    }
    return known;
  }

  /** Refuses to change what the catalog says of kinds that this process may not write. */
  void admitChange(Catalog before, Catalog after, Call call) {
    if (before.era() == Catalog.Era.RELEASED && after.era() != Catalog.Era.RELEASED) {
      admitUpgrade(call);
    }
    if (lacksAny(before)) {
      List<KindName> kinds = new ArrayList<>(List.of(ANY_KIND));
      Stream.concat(declaredOnlyIn(before, after), declaredOnlyIn(after, before))
          .forEach(kind -> kinds.add(new KindName("", kind)));
      forget();
      StoreException refusal = refusal(kinds, before, false, call);
      if (refusal != null) {
        throw refusal;
      }
    }
  }

  /** The kinds of which one catalog says something that the other does not. */
  private static Stream<String> declaredOnlyIn(Catalog one, Catalog other) {
    return Stream.of(
            one.entries().stream()
                .filter(entry -> !other.entries().contains(entry))
                .map(entry -> entry.index().kind()),
            one.guarded().keySet().stream()
                .filter(kind -> one.guarded().get(kind) != other.guarded().get(kind)),
            one.shared().stream().filter(kind -> !other.shared().contains(kind)))
        .flatMap(Function.identity());
  }

  /**
   * The first release recorded its moves outside the catalog. Only the adapter reaches both their
   * sides, and can give them their features.
   */
  private void admitUpgrade(Call call) {
    if (!backend.traits().honours(MOVE)
        && (!groups(OUTGOING_MOVE, call).isEmpty()
            || groups(SystemRecords.INCOMING_MOVE, call).stream()
                .anyMatch(group -> !group.getBoolean("finished")))) {
      throw new FeatureRequiredException(
          MOVE,
          "This store takes part in a move, so both sides must be upgraded together. Open it through the adapter, as migrate:?source=URL&target=URL.");
    }
  }

  private List<Entity> groups(Key plan, Call call) {
    Entity stored = records.get(plan, call);
    return stored == null ? List.of() : stored.getList("groups", Entity.class);
  }
}
