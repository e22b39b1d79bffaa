package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.BatchException;
import dev.kindred.CommitUnknownException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.CatalogLease;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.tally.StoredTally;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies any number of writes: splits them, runs the parts in parallel, and resends what is left.
 */
public final class Batch {
  /** The most writes with riders in one commit. */
  private static final int TOGETHER = Limits.TRANSACTION_KEYS / 2;

  /** One key of the batch. Only the thread that runs its part touches it. */
  private static final class Item {
    Change change;
    @Nullable StoreException error;
    boolean done;

    /** Whether a send lost its reply, so that no failure can say that nothing was written. */
    boolean inDoubt;

    Item(Change change) {
      this.change = change;
    }

    void finish(@Nullable StoreException outcome) {
      error =
          outcome != null && inDoubt ? new CommitUnknownException(change.key(), outcome) : outcome;
      done = true;
    }
  }

  private final Scope scope;
  private final Supplier<Call> steps;

  /** Set once the store stops answering, so that later parts do not each wait out a timeout. */
  private volatile @Nullable UnavailableException outage;

  private Batch(Scope scope) {
    this.scope = scope;
    this.steps = scope.steps();
  }

  /** See {@link Store#write}. */
  public static List<WriteResult> write(Scope scope, Collection<Write> writes) {
    return writes.isEmpty() ? List.of() : new Batch(scope).write(writes);
  }

  /** The keys of a batch, if all of its writes were applied. */
  public static List<Key> keysOrThrow(List<WriteResult> results) {
    if (!results.stream().allMatch(WriteResult::applied)) {
      throw new BatchException(results);
    }
    return results.stream().map(WriteResult::key).toList();
  }

  private List<WriteResult> write(Collection<Write> writes) {
    Call call = steps.get();
    Map<Key, Item> byKey = new LinkedHashMap<>();
    List<Item> inOrder = new ArrayList<>(writes.size());
    for (Write write : writes) {
      inOrder.add(add(Change.plan(scope, write, call), byKey));
    }
    Traits traits = scope.backend().traits();
    Catalog catalog = scope.lease().last();
    Map<Boolean, List<Item>> tallied =
        byKey.values().stream()
            .collect(
                Collectors.partitioningBy(
                    item -> TallyUpdates.areKept(item.change.key(), catalog)));
    List<List<List<Item>>> lanes =
        new ArrayList<>(byShard(requireNonNull(tallied.get(true)), traits));
    parts(requireNonNull(tallied.get(false)), traits).forEach(part -> lanes.add(List.of(part)));
    int parallelism = Math.max(1, traits.parallelism() / lanes.size());
    scope
        .threads()
        .parallel()
        .forEach(lanes, traits.parallelism(), lane -> lane.forEach(part -> run(part, parallelism)));
    return inOrder.stream().map(item -> new WriteResult(item.change.key(), item.error)).toList();
  }

  private static List<List<Item>> parts(List<Item> items, Traits traits) {
    return split(items, traits.writeKeys(), traits.writeBytes(), Integer.MAX_VALUE);
  }

  /**
   * Groups writes of tallied kinds into lanes, each a list of parts to send in turn. Two lanes
   * never change the same record of a tally, so they can run side by side without conflicts. Within
   * a lane the writes are sorted by shard, so that each commit changes few records.
   */
  private static List<List<List<Item>>> byShard(List<Item> items, Traits traits) {
    int count = Math.min(traits.parallelism(), 1 + (items.size() - 1) / TOGETHER);
    Map<Integer, List<Item>> lanes = new HashMap<>();
    items.stream()
        .collect(Collectors.groupingBy(item -> StoredTally.shardOf(item.change.key())))
        .forEach(
            (shard, alike) ->
                lanes.computeIfAbsent(shard % count, lane -> new ArrayList<>()).addAll(alike));
    return lanes.values().stream().map(lane -> parts(lane, traits)).toList();
  }

  private static Item add(Change change, Map<Key, Item> byKey) {
    Item item = byKey.get(change.key());
    while (item != null && (change.generatesId() || item.change.generatesId())) {
      Change moved = change.generatesId() ? change : item.change;
      if (moved == change) {
        change.regenerateId();
      } else {
        // The earlier write's generated id is one that the caller names: it takes another.
        byKey.remove(change.key());
        do {
          moved.regenerateId();
        } while (moved.key().equals(change.key()) || byKey.putIfAbsent(moved.key(), item) != null);
      }
      item = byKey.get(change.key());
    }
    if (item == null) {
      item = new Item(change);
      byKey.put(change.key(), item);
    } else if (change.isConditional() || item.change.isConditional()) {
      throw new InvalidInputException(
          "The batch writes " + change.key() + " twice, with a condition. Keep one of the writes.");
    }
    item.change = change;
    return item;
  }

  private static List<List<Item>> split(
      Collection<Item> items, int maxKeys, long maxBytes, int maxEntries) {
    List<List<Item>> parts = new ArrayList<>();
    List<Item> part = null;
    long bytes = 0;
    long entries = 0;
    for (Item item : items) {
      Mutation mutation = item.change.mutation();
      bytes += mutation.bytes();
      entries += mutation.entries().size();
      if (part == null || part.size() == maxKeys || bytes > maxBytes || entries > maxEntries) {
        part = new ArrayList<>();
        parts.add(part);
        bytes = mutation.bytes();
        entries = mutation.entries().size();
      }
      part.add(item);
    }
    return parts;
  }

  private void run(List<Item> part, int parallelism) {
    attempt(
        part,
        call -> {
          Backoff backoff = new Backoff(call);
          for (List<Item> left = part;
              !left.isEmpty();
              left = left.stream().filter(item -> !item.done).toList()) {
            CatalogLease.Held held = scope.lease().current(call);
            Catalog catalog = held.catalog();
            List<Item> plain = left.stream().filter(item -> item.change.isPlain(catalog)).toList();
            if (plain.isEmpty()) {
              commit(left, catalog, parallelism);
            } else {
              send(plain, held, call, backoff);
            }
          }
        });
  }

  /** Runs one step, and gives its failure to the items that it left unfinished. */
  private void attempt(List<Item> items, Consumer<Call> step) {
    StoreException failure = outage;
    try {
      if (failure == null) {
        step.accept(steps.get());
      }
    } catch (UnavailableException e) {
      outage = e;
      failure = e;
    } catch (StoreException e) {
      failure = e;
    } catch (RuntimeException e) {
      // Nothing says how far a backend got that fails in this way, and other parts have results.
      failure = new CommitUnknownException(items.get(0).change.key(), e);
    }
    for (Item item : items) {
      if (!item.done) {
        item.finish(
            failure instanceof CommitUnknownException
                ? new CommitUnknownException(item.change.key(), failure.getCause())
                : failure);
      }
    }
  }

  private void send(List<Item> items, CatalogLease.Held held, Call call, Backoff backoff) {
    List<Mutation> mutations =
        items.stream().map(item -> item.change.mutation(held.catalog())).toList();
    if (call.expired()) {
      throw Backoff.timedOut(null);
    }
    List<Outcome> outcomes = scope.backend().write(mutations, held.catalog(), held.bound(call));
    Outcome unprocessed = null;
    List<Change> taken = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      Outcome outcome = outcomes.get(i);
      switch (outcome.status()) {
        case APPLIED, UNCHANGED -> {
          item.finish(null);
          Commit.announce(scope, List.of(mutations.get(i)));
        }
        case REFUSED -> item.finish(outcome.refusal());
        case UNKNOWN -> {
          if (item.change.mayRepeat()) {
            item.inDoubt = true;
            unprocessed = outcome;
          } else {
            item.finish(new CommitUnknownException(item.change.key(), outcome.cause()));
          }
        }
        case NOT_APPLIED -> unprocessed = outcome;
        case CONFLICT -> {
          if (item.change.generatesId() && !item.inDoubt) {
            taken.add(item.change);
          } else {
            item.finish(item.change.conflict());
          }
        }
      }
    }
    taken.forEach(change -> change.regenerateId());
    if (unprocessed != null && !scope.lease().hasNewer(held, unprocessed, call)) {
      backoff.pauseAfter(unprocessed.cause());
    }
  }

  /**
   * Writes that have riders go in small transactions: in turn if they may share guards or tallies,
   * and else side by side.
   */
  private void commit(List<Item> items, Catalog catalog, int parallelism) {
    boolean inTurn =
        items.stream()
            .map(item -> item.change.key())
            .anyMatch(key -> Guards.of(key, catalog) != null || TallyUpdates.areKept(key, catalog));
    scope
        .threads()
        .parallel()
        .forEach(
            split(
                items,
                TOGETHER,
                Limits.TRANSACTION_BYTES * 2L / 3,
                Limits.TRANSACTION_INDEX_ENTRIES),
            inTurn ? 1 : parallelism,
            together -> commit(together, inTurn ? 1 : parallelism));
  }

  /**
   * Each write has an outcome of its own, so a group that is turned away is sent again in smaller
   * ones.
   */
  private void commit(List<Item> together, int parallelism) {
    attempt(
        together,
        call -> {
          try {
            Writes.commit(scope, together.stream().map(item -> item.change).toList(), call);
          } catch (UnavailableException | CommitUnknownException e) {
            throw e;
          } catch (StoreException e) {
            if (together.size() == 1) {
              throw e;
            }
            int size = e instanceof LimitExceededException ? (together.size() + 1) / 2 : 1;
            scope
                .threads()
                .parallel()
                .forEach(Parts.of(together, size), parallelism, part -> commit(part, 1));
          }
        });
  }
}
