package dev.kindred.internal.catalog;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.internal.core.CatalogLease;
import dev.kindred.spi.Call;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Traits;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.bulk.RangeWork;
import dev.kindred.spi.bulk.Tally;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each entity the entries that the catalog asks for, under the version that was read. */
record Reindexer(Changes changes, RangeSource source) implements RangeWork {
  /**
   * An entity that changes under this many attempts is being written by the application, and each
   * of those writes makes its entries.
   */
  private static final int CONFLICTS = 3;

  @Override
  public void process(List<Versioned<Entity>> rows, Tally tally) {
    Parts.of(rows, changes.backend.traits().writeKeys()).forEach(part -> reindex(part, tally));
  }

  private void reindex(List<Versioned<Entity>> rows, Tally tally) {
    Call call = changes.calls.get();
    Backoff backoff = new Backoff(call);
    Map<Key, Integer> conflicts = new HashMap<>();
    for (List<Versioned<Entity>> left = rows; !left.isEmpty(); ) {
      CatalogLease.Held held = changes.scope.lease().current(call);
      List<Key> again = new ArrayList<>();
      Outcome unsettled = null;
      int rewritten = 0;
      for (List<Mutation> part : plan(left, held, tally)) {
        List<Outcome> outcomes = changes.backend.reindex(part, held.catalog(), held.bound(call));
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
              unsettled = outcome;
            }
          }
        }
      }
      tally.add("rewritten", rewritten);
      if (unsettled != null && !changes.scope.lease().hasNewer(held, unsettled, call)) {
        backoff.pauseAfter(unsettled.cause());
      }
      left = source.reread(again);
    }
  }

  /** The mutations, in parts that are small enough for one request. */
  private List<List<Mutation>> plan(
      List<Versioned<Entity>> rows, CatalogLease.Held held, Tally tally) {
    Traits traits = changes.backend.traits();
    List<List<Mutation>> parts = new ArrayList<>();
    long bytes = 0;
    for (Versioned<Entity> row : rows) {
      try {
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
