package dev.kindred.internal.catalog;

import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Rules;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.internal.tally.StoredTally.Step;
import dev.kindred.internal.write.TallyUpdates;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.bulk.RangeRunner;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes tallies through their {@linkplain Step steps}, up to ready or down to nothing. */
record TallyBuild(AdminContext admin) {
  /** Those of the rules' tallies that a catalog holds. */
  static List<StoredTally> among(Collection<KindRule> rules, Catalog catalog) {
    return StoredTally.of(catalog).stream()
        .filter(tally -> rules.contains(tally.rule().toRule()))
        .toList();
  }

  /** Those that are not ready. */
  static List<StoredTally> unfinished(Collection<KindRule> rules, Catalog catalog) {
    return among(rules, catalog).stream().filter(tally -> tally.step() != Step.READY).toList();
  }

  /**
   * Takes each unfinished tally one step on, unless another process is at it. One that is being
   * dropped is partly gone, so it is removed and then added anew.
   */
  void advance(Collection<KindRule> rules, Catalog seen) {
    admin.settle(seen);
    for (StoredTally tally : unfinished(rules, seen)) {
      exclusively(
          tally,
          runner -> {
            if (tally.step() == Step.BUILDING) {
              count(tally, seen, runner);
              replace(tally, tally.at(Step.COUNTED)::into);
            } else if (tally.step() == Step.COUNTED) {
              replace(tally, tally.at(Step.KEPT)::into);
            } else if (tally.step() == Step.KEPT) {
              delete(tally, tally.rule().markerKind(), runner);
              admin.updateQuietly(now -> tally.isIn(now) ? tally.at(Step.READY).into(now) : now);
            } else {
              remove(tally, StoredTally.fresh(tally.rule(), Step.BUILDING)::into, runner);
            }
          });
    }
  }

  /** Drops the tallies among the rules. */
  void drop(Collection<KindRule> rules) {
    for (Catalog seen = stop(rules); !among(rules, seen).isEmpty(); seen = stop(rules)) {
      admin.settle(seen);
      for (StoredTally tally : among(rules, seen)) {
        exclusively(
            tally,
            runner ->
                remove(tally, now -> Rules.remove(now, List.of(tally.rule().toRule())), runner));
      }
    }
  }

  /** Counts a tally anew. Until that is done, queries read the entities. */
  void rebuild(StoredTally tally) {
    List<KindRule> rule = List.of(tally.rule().toRule());
    for (Catalog seen = stop(rule); !unfinished(rule, seen).isEmpty(); seen = admin.read()) {
      advance(rule, seen);
    }
  }

  /** Stops the reading and then the writing of tallies. In the result all are being dropped. */
  private Catalog stop(Collection<KindRule> rules) {
    while (true) {
      Catalog unread =
          admin.update(now -> moved(now, rules, step -> step == Step.READY ? Step.KEPT : step));
      if (among(rules, unread).stream().allMatch(tally -> tally.step() == Step.DROPPING)) {
        return unread;
      }
      admin.settle(unread);
      admin.update(
          now ->
              now.revision() == unread.revision() ? moved(now, rules, step -> Step.DROPPING) : now);
    }
  }

  private static Catalog moved(
      Catalog catalog, Collection<KindRule> rules, UnaryOperator<Step> next) {
    Catalog moved = catalog;
    for (StoredTally tally : among(rules, catalog)) {
      moved = tally.at(next.apply(tally.step())).into(moved);
    }
    return moved;
  }

  private void exclusively(StoredTally tally, Consumer<RangeRunner> step) {
    admin.exclusively(
        "tally:" + Text.digest(tally.rule().toString()),
        tally.generation() + " " + tally.step(),
        runner -> {
          if (tally.isIn(admin.read())) {
            step.accept(runner);
          }
          runner.finish();
        });
  }

  private void replace(StoredTally tally, UnaryOperator<Catalog> change) {
    admin.update(now -> tally.isIn(now) ? change.apply(now) : now);
  }

  private void remove(StoredTally tally, UnaryOperator<Catalog> then, RangeRunner runner) {
    admin.report("removing the records of " + tally.rule());
    delete(tally, tally.rule().totalsKind(), runner);
    delete(tally, tally.rule().markerKind(), runner);
    replace(tally, then);
  }

  private void delete(StoredTally tally, KindName kind, RangeRunner runner) {
    SchemaDrop.deleteAll(admin, Range.ofKeys(kind, null, tally.range(kind).bounds()), runner);
  }

  /**
   * Gives every entity its marker. Without a fence, a process that did not know the tally yet may
   * have deleted an entity that had one, so a second pass goes over the markers.
   */
  private void count(StoredTally tally, Catalog seen, RangeRunner runner) {
    // The workers take turns at each shard, as their commits would else all conflict.
    List<Object> turns = Stream.generate(Object::new).limit(StoredTally.SHARDS).toList();
    String kind = tally.rule().kind();
    AdminContext.log("counting for " + tally.rule());
    admin.requireBuilt(
        tally.rule(),
        runner.step(
            "count " + kind,
            RangeSource.of(admin.backend, admin.kindsNamed(kind), true, admin.calls),
            (rows, result) ->
                count(tally, rows.stream().map(row -> row.value().key()), turns, result)));
    if (!seen.fenced()) {
      KindName markers = tally.rule().markerKind();
      admin.requireBuilt(
          tally.rule(),
          runner.step(
              "verify the count of " + kind,
              RangeSource.of(admin.backend, List.of(markers), false, admin.calls),
              (rows, result) ->
                  count(
                      tally,
                      rows.stream()
                          .map(Versioned::value)
                          .filter(marker -> tally.range(markers).contains(marker.key()))
                          .map(StoredTally::counted),
                      turns,
                      result)));
    }
  }

  private void count(StoredTally tally, Stream<Key> keys, List<Object> turns, Tally result) {
    // In the order in which the keys meet them, so that workers start at different shards.
    Map<Integer, List<Key>> shards =
        keys.collect(
            Collectors.groupingBy(StoredTally::shardOf, LinkedHashMap::new, Collectors.toList()));
    for (List<Key> shard : shards.values()) {
      synchronized (turns.get(StoredTally.shardOf(shard.get(0)))) {
        for (List<Key> part : Parts.of(shard, TallyUpdates.KEYS_IN_A_BUILD_COMMIT)) {
          Call call = admin.calls.get();
          Backoff backoff = new Backoff(call, Duration.ofMillis(1));
          Map<Key, StoreException> refused = new HashMap<>();
          while (!TallyUpdates.count(admin.scope, tally, part, refused, call)) {
            backoff.pauseAfter(null);
          }
          refused.forEach(result::fail);
        }
      }
    }
  }
}
