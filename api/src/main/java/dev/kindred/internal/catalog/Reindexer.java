package dev.kindred.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.StoreException;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.CatalogLease;
import dev.kindred.internal.write.Batch;
import dev.kindred.internal.write.Reclaimer;
import dev.kindred.internal.write.UniqueValues;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Traits;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.RangeWork;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.EntityCheck;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives each entity the entries that the catalog asks for, under the version that was read.
 *
 * @param added the only indexes whose entries can be missing; none if any entry may be wrong
 */
record Reindexer(AdminContext admin, RangeSource source, List<Index> added) implements RangeWork {
  /**
   * An entity that changes under this many attempts is being written by the application, and each
   * of those writes makes its entries.
   */
  private static final int CONFLICTS = 3;

  /** One that checks every entry. */
  Reindexer(AdminContext admin, RangeSource source) {
    this(admin, source, List.of());
  }

  @Override
  public void process(List<Versioned<Entity>> rows, Tally tally) {
    Parts.of(rows, admin.backend.traits().writeKeys()).forEach(part -> bringUp(part, tally));
  }

  private void bringUp(List<Versioned<Entity>> rows, Tally tally) {
    Call call = admin.calls.get();
    Backoff backoff = new Backoff(call);
    Map<Key, Integer> conflicts = new HashMap<>();
    for (List<Versioned<Entity>> left = rows; !left.isEmpty(); ) {
      CatalogLease.Held held = admin.scope.lease().current(call);
      if (isTooEarly(held.catalog())) {
        admin.settle(held.catalog());
        bringUp(left, tally);
        return;
      }
      if (deleteExpired(left, held.catalog(), backoff)) {
        left = source.reread(left.stream().map(row -> row.value().key()).toList());
        continue;
      }
      List<Key> again = new ArrayList<>();
      Outcome undecided = null;
      int rewritten = 0;
      Set<Entity> read = Collections.newSetFromMap(new IdentityHashMap<>());
      left.forEach(row -> read.add(row.value()));
      for (List<Mutation> part : plan(left, held, tally)) {
        // An entity whose unindexed mark is cleared must be stored again.
        boolean onlyAdd =
            !added.isEmpty() && part.stream().allMatch(put -> read.contains(put.stores()));
        List<Outcome> outcomes = reindex(part, onlyAdd, held, call);
        for (int i = 0; i < part.size(); i++) {
          Key key = part.get(i).key();
          Outcome outcome = outcomes.get(i);
          switch (outcome.status()) {
            case UNCHANGED -> {}
            case APPLIED -> rewritten++;
            case REFUSED -> tally.fail(key, outcome.refusal());
            case CONFLICT -> {
              if (conflicts.merge(key, 1, Integer::sum) < CONFLICTS) {
                again.add(key);
              }
            }
            case NOT_APPLIED, UNKNOWN -> {
              again.add(key);
              undecided = outcome;
            }
          }
        }
      }
      tally.add("rewritten", rewritten);
      if (undecided != null && !admin.scope.lease().hasNewer(held, undecided, call)) {
        backoff.pauseAfter(undecided.cause());
      }
      left = source.reread(again);
    }
  }

  /**
   * Deletes the rows that have expired, and returns whether there were any. Were one passed over, a
   * later put of the same values would take it to have its claims and entries already.
   */
  private boolean deleteExpired(List<Versioned<Entity>> rows, Catalog catalog, Backoff backoff) {
    List<Write> deletes = Reclaimer.deletes(rows, catalog, admin.scope.now());
    for (WriteResult result : Batch.write(admin.scope.withExpired(), deletes)) {
      StoreException error = result.error();
      if (error instanceof CommitUnknownException) {
        backoff.pauseAfter(error);
        break;
      } else if (error != null && !(error instanceof ConflictException)) {
        throw error;
      }
    }
    return !deletes.isEmpty();
  }

  /** An entry may carry values only once every writer keeps them true. */
  private boolean isTooEarly(Catalog catalog) {
    return !admin.isSettled(catalog)
        && catalog.entries().stream()
            .anyMatch(
                entry -> entry.index().isCarrying() && entry.state() == Catalog.State.BUILDING);
  }

  /** Gives the entities their claims, and those that have them their entries. */
  private List<Outcome> reindex(
      List<Mutation> puts, boolean onlyAdd, CatalogLease.Held held, Call call) {
    Map<Key, Outcome> outcomes = new HashMap<>();
    List<Mutation> unique =
        puts.stream()
            .filter(put -> !held.catalog().uniqueIndexes(KindName.of(put.key())).isEmpty())
            .toList();
    Parts.of(unique, Limits.TRANSACTION_KEYS / 2)
        .forEach(part -> claim(part, held, call, outcomes));
    List<Mutation> ready =
        puts.stream()
            .filter(
                put ->
                    !outcomes.containsKey(put.key())
                        || isDone(requireNonNull(outcomes.get(put.key()))))
            .toList();
    List<Outcome> indexed = List.of();
    if (!ready.isEmpty()) {
      Backend backend = admin.scope.withExpired().backend();
      indexed =
          onlyAdd
              ? backend.fill(ready, added, held.catalog(), held.bound(call))
              : backend.reindex(ready, held.catalog(), held.bound(call));
    }
    for (int i = 0; i < ready.size(); i++) {
      outcomes.merge(
          ready.get(i).key(),
          indexed.get(i),
          (claimed, entries) -> entries.status() == Outcome.Status.UNCHANGED ? claimed : entries);
    }
    return puts.stream().map(put -> requireNonNull(outcomes.get(put.key()))).toList();
  }

  /** A group that is turned away is halved, until the entity at fault stands alone. */
  private void claim(
      List<Mutation> puts, CatalogLease.Held held, Call call, Map<Key, Outcome> outcomes) {
    Outcome outcome = UniqueValues.build(admin.scope, puts, held, call);
    boolean conflict = outcome.status() == Outcome.Status.CONFLICT;
    if (puts.size() > 1 && (conflict || outcome.status() == Outcome.Status.REFUSED)) {
      Parts.of(puts, (puts.size() + 1) / 2).forEach(half -> claim(half, held, call, outcomes));
    } else {
      // A live write claims only the values that it changes, so the build must come back to this
      // one.
      puts.forEach(put -> outcomes.put(put.key(), conflict ? Outcome.notApplied(null) : outcome));
    }
  }

  private static boolean isDone(Outcome outcome) {
    return outcome.status() == Outcome.Status.APPLIED
        || outcome.status() == Outcome.Status.UNCHANGED;
  }

  /** The mutations, in parts that are small enough for one request. */
  private List<List<Mutation>> plan(
      List<Versioned<Entity>> rows, CatalogLease.Held held, Tally tally) {
    Traits traits = admin.backend.traits();
    List<List<Mutation>> parts = new ArrayList<>();
    long bytes = 0;
    for (Versioned<Entity> row : rows) {
      try {
        EntityCheck.checkTypes(row.value(), held.catalog().types(KindName.of(row.value().key())));
        Mutation put = held.catalog().put(row.value()).expecting(row.version());
        bytes += put.bytes();
        if (parts.isEmpty() || bytes > traits.writeBytes()) {
          parts.add(new ArrayList<>());
          bytes = put.bytes();
        }
        parts.get(parts.size() - 1).add(put);
      } catch (InvalidInputException e) {
        tally.fail(row.value().key(), e);
      }
    }
    return parts;
  }
}
