package dev.kindred.internal.core;

import dev.kindred.Index;
import dev.kindred.KindRule;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Schema;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.TallyRule;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Adds a schema to a catalog. */
public final class Declarations {
  private Declarations() {}

  /**
   * The catalog with all that it lacks of the schema, in the given states; rules take that of
   * guards. Nothing is removed.
   */
  public static Catalog add(
      Catalog catalog,
      Schema schema,
      Function<Index, Catalog.State> indexState,
      Catalog.State guardState) {
    // Refuses a kind whose guards or claims could not be named, before any write finds that out.
    schema.guardedKinds().forEach(SystemKeys::guardKind);
    schema.indexes().stream().filter(Index::isUnique).map(Index::kind).forEach(Claims::kind);
    Map<String, Catalog.Entry> entries = new LinkedHashMap<>();
    catalog.entries().forEach(entry -> entries.put(entry.index().id(), entry));
    for (Index index : schema.indexes()) {
      Catalog.Entry known = entries.get(index.id());
      entries.put(
          index.id(),
          known == null
              ? new Catalog.Entry(
                  index,
                  indexState.apply(index),
                  index.isEventual() ? freeSlot(index, entries.values()) : -1)
              : new Catalog.Entry(merged(known.index(), index), known.state(), known.slot()));
    }
    Map<String, Catalog.State> guarded = new HashMap<>(catalog.guarded());
    schema.guardedKinds().forEach(kind -> guarded.putIfAbsent(kind, guardState));
    Set<String> shared = new HashSet<>(catalog.shared());
    shared.addAll(schema.sharedKinds());
    // Refuses what the schemas of two processes contradict each other in, such as a type.
    Schema.of(
        Schema.of(
            entries.values().stream()
                .filter(entry -> entry.state() != Catalog.State.DROPPING)
                .map(Catalog.Entry::index)
                .toList()),
        Schema.of(schema.rules()),
        Schema.of(Rules.of(catalog).keySet()),
        Schema.guarded(guarded.keySet().toArray(String[]::new)),
        Schema.shared(shared.toArray(String[]::new)));
    // Processes of the first release would not keep such an index up.
    boolean shutsOut =
        catalog.era() == Catalog.Era.RELEASED
            && schema.indexes().stream().anyMatch(Index::isCarrying);
    Catalog admitted = shutsOut ? catalog.withEra(Catalog.Era.UPGRADING) : catalog;
    return Rules.add(withBuiltRules(admitted, schema, indexState), schema.rules(), guardState)
        .withEntries(List.copyOf(entries.values()))
        .withGuarded(guarded)
        .withShared(shared);
  }

  /** Whether a rule must be brought to the entities that were stored before it. */
  static boolean isBuilt(KindRule rule) {
    return rule.type() == KindRule.Type.TALLY || rule.type() == KindRule.Type.SEARCH;
  }

  /** A new tally or search is as ready as a new index of its kind. */
  private static Catalog withBuiltRules(
      Catalog catalog, Schema schema, Function<Index, Catalog.State> indexState) {
    Catalog with = catalog;
    for (KindRule rule : schema.rules()) {
      if (rule.type() == KindRule.Type.SEARCH) {
        with = Rules.add(with, List.of(rule), indexState.apply(Index.on(rule.kind())));
      } else if (rule.type() == KindRule.Type.TALLY && !Rules.of(catalog).containsKey(rule)) {
        boolean ready = indexState.apply(Index.on(rule.kind())) == Catalog.State.READY;
        with =
            StoredTally.fresh(
                    TallyRule.parse(rule.kind(), rule.name()),
                    ready ? StoredTally.Step.READY : StoredTally.Step.BUILDING)
                .into(with);
      }
    }
    return with;
  }

  private static int freeSlot(Index index, Collection<Catalog.Entry> entries) {
    return IntStream.range(0, Limits.EVENTUAL_INDEXES)
        .filter(
            slot ->
                entries.stream()
                    .noneMatch(
                        entry -> entry.slot() == slot && entry.index().kind().equals(index.kind())))
        .findFirst()
        .orElseThrow(
            () ->
                new LimitExceededException(
                    "Kind "
                        + index.kind()
                        + " has "
                        + Limits.EVENTUAL_INDEXES
                        + " eventual indexes already. Drop one before adding "
                        + index));
  }

  /** An index with all that either of two declarations of it says. */
  public static Index merged(Index one, Index other) {
    return Schema.of(one, other).indexes().get(0);
  }
}
