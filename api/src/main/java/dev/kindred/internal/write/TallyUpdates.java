package dev.kindred.internal.write;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.internal.tally.StoredTally.Share;
import dev.kindred.internal.tally.StoredTally.Step;
import dev.kindred.internal.tally.Totals;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps tallies exact: a write takes away what its entity added, and adds what it adds now. Each
 * record is written under the version read, in the entity's own commit.
 */
public final class TallyUpdates implements Rider {
  /** A build checks each entity, and may change its marker and two records. */
  public static final int KEYS_IN_A_BUILD_COMMIT = Limits.TRANSACTION_KEYS / 4;

  /** What one key is to add to one tally. */
  private record Update(StoredTally tally, Key key, @Nullable Share share) {
    Key marker() {
      return tally.markerOf(key);
    }

    boolean asksMarker() {
      return tally.step() == Step.BUILDING;
    }
  }

  TallyUpdates() {}

  static boolean areKept(Key key, Catalog catalog) {
    return !catalog.features().isEmpty()
        && !StoredTally.keptFor(KindName.of(key), catalog).isEmpty();
  }

  @Override
  public boolean rides(Key key, Catalog catalog) {
    return areKept(key, catalog);
  }

  @Override
  public void add(List<Mutation> writes, CommitPlan plan) {
    List<Update> updates = new ArrayList<>();
    for (Mutation write : writes) {
      for (StoredTally tally : StoredTally.keptFor(KindName.of(write.key()), plan.catalog)) {
        updates.add(new Update(tally, write.key(), tally.shareOf(write.stores())));
      }
    }
    // An entity mostly stays in its group, and then one request reads all that its write needs.
    plan.readAlong(
        updates.stream().map(Update::share).filter(Objects::nonNull).map(Share::record).toList());
    plan.readAlong(markersAsked(updates));
    apply(updates, plan.replacedBy(writes), plan);
  }

  /**
   * For a build: makes the markers of some keys, and the totals, agree with what is stored. False
   * if it met another write, and must be tried again.
   *
   * @param refused is left holding each entity that cannot be tallied
   */
  public static boolean count(
      Scope scope, StoredTally tally, List<Key> keys, Map<Key, StoreException> refused, Call call) {
    Commit.Source source =
        new Commit.Source() {
          @Override
          public List<Mutation> mutations(Catalog catalog) {
            CommitPlan plan = new CommitPlan(scope, catalog, List.of(), key -> null, true, call);
            refused.clear();
            if (tally.isIn(catalog)) {
              recount(tally, keys, refused, plan);
            }
            if (plan.mutations().isEmpty()) {
              throw new CommitPlan.Stale();
            }
            return plan.mutations();
          }

          @Override
          public boolean resendable() {
            return true;
          }
        };
    try {
      return Commit.send(scope, source, call) == Commit.Result.APPLIED;
    } catch (CommitPlan.Stale nothingToDo) {
      return true;
    }
  }

  private static void recount(
      StoredTally tally, List<Key> keys, Map<Key, StoreException> refused, CommitPlan plan) {
    Map<Key, Versioned<Entity>> stored =
        plan.read(Stream.concat(keys.stream(), keys.stream().map(tally::markerOf)).toList());
    List<Update> updates = new ArrayList<>();
    for (Key key : keys) {
      Versioned<Entity> entity = stored.get(key);
      try {
        if (entity != null) {
          tally.rule().check(entity.value());
        }
      } catch (InvalidInputException e) {
        refused.put(key, e);
        continue;
      }
      Update update = new Update(tally, key, tally.shareOf(entity == null ? null : entity.value()));
      if (!Objects.equals(update.share, Share.in(stored.get(update.marker())))) {
        plan.add(Mutation.check(key, CommitPlan.versionOf(entity)));
        updates.add(update);
      }
    }
    apply(updates, Map.of(), plan);
  }

  private static List<Key> markersAsked(List<Update> updates) {
    return updates.stream().filter(Update::asksMarker).map(Update::marker).toList();
  }

  private static void apply(List<Update> updates, Map<Key, Entity> replaced, CommitPlan plan) {
    Map<Key, Versioned<Entity>> markers = plan.read(markersAsked(updates));
    Map<Key, Totals> changes = new LinkedHashMap<>();
    for (Update update : updates) {
      Share before;
      if (update.asksMarker()) {
        Versioned<Entity> marker = markers.get(update.marker());
        before = Share.in(marker);
        plan.add(markerWrite(update, plan).expecting(CommitPlan.versionOf(marker)));
      } else {
        before = update.tally.shareOf(replaced.get(update.key));
        if (update.tally.step() == Step.COUNTED) {
          plan.add(markerWrite(update, plan));
        }
      }
      if (before != null) {
        changes.merge(before.record(), before.totals().negated(), Totals::plus);
      }
      if (update.share != null) {
        changes.merge(update.share.record(), update.share.totals(), Totals::plus);
      }
    }
    changes.values().removeIf(Totals::isZero);
    Map<Key, Versioned<Entity>> records = plan.read(changes.keySet());
    changes.forEach(
        (key, change) -> {
          Totals totals = Totals.in(records.get(key)).plus(change);
          Mutation write =
              totals.isZero()
                  ? Mutation.delete(key)
                  : plan.catalog.put(totals.toRecord(key).build());
          plan.add(write.expecting(CommitPlan.versionOf(records.get(key))));
        });
  }

  private static Mutation markerWrite(Update update, CommitPlan plan) {
    return update.share == null
        ? Mutation.delete(update.marker())
        : plan.catalog.put(update.share.toMarker(update.marker(), update.key));
  }
}
