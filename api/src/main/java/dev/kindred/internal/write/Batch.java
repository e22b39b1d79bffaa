package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.internal.core.CatalogLease;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Backoff;
import java.util.ArrayList;
import java.util.Collection;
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
  /** One key of the batch. Only the thread that runs its part touches it. */
  private static final class Item {
    Change change;
    @Nullable StoreException error;
    boolean settled;

    Item(Change change) {
      this.change = change;
    }

    void settle(@Nullable StoreException outcome) {
      error = outcome;
      settled = true;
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

  private List<WriteResult> write(Collection<Write> writes) {
    Call call = steps.get();
    Catalog catalog = scope.lease().current(call).catalog();
    Map<Key, Item> byKey = new LinkedHashMap<>();
    List<Item> inOrder = new ArrayList<>(writes.size());
    for (Write write : writes) {
      inOrder.add(add(new Change(scope, write, catalog), byKey));
    }
    Traits traits = scope.backend().traits();
    List<List<Item>> parts =
        split(byKey.values(), traits.writeKeys(), traits.writeBytes(), Integer.MAX_VALUE);
    int parallelism = Math.max(1, traits.parallelism() / parts.size());
    scope.threads().parallel().forEach(parts, traits.parallelism(), part -> run(part, parallelism));
    return inOrder.stream().map(item -> new WriteResult(item.change.key(), item.error)).toList();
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
              left = left.stream().filter(item -> !item.settled).toList()) {
            CatalogLease.Held held = scope.lease().current(call);
            Catalog catalog = held.catalog();
            List<Item> plain =
                left.stream()
                    .filter(
                        item ->
                            Guards.of(item.change.key(), catalog) == null
                                && !ClaimPlan.isConstrained(item.change.key(), catalog))
                    .toList();
            if (plain.isEmpty()) {
              commit(left, catalog, parallelism);
            } else {
              send(plain, held, call, backoff);
            }
          }
        });
  }

  /** Runs one step, and gives its failure to the items that it left unsettled. */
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
      if (!item.settled) {
        item.settle(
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
        case APPLIED, UNCHANGED -> item.settle(null);
        case REFUSED -> item.settle(outcome.refusal());
        case UNKNOWN -> item.settle(new CommitUnknownException(item.change.key(), outcome.cause()));
        case NOT_APPLIED -> unprocessed = outcome;
        case CONFLICT -> {
          if (item.change.generatesId()) {
            taken.add(item.change);
          } else {
            item.settle(item.change.conflict());
          }
        }
      }
    }
    taken.forEach(change -> change.regenerateId());
    if (unprocessed != null && !scope.lease().hasNewer(held, unprocessed, call)) {
      backoff.pauseAfter(unprocessed.cause());
    }
  }

  /** Writes that must commit together with a guard or with claims go in small transactions. */
  private void commit(List<Item> items, Catalog catalog, int parallelism) {
    Map<Boolean, List<Item>> alone =
        items.stream()
            .collect(
                Collectors.partitioningBy(
                    item ->
                        item.change.isConditional()
                            || ClaimPlan.isConstrained(item.change.key(), catalog)));
    // In turn, as they are likely to share guards.
    split(
            requireNonNull(alone.get(false)),
            Limits.TRANSACTION_KEYS / 2,
            Limits.TRANSACTION_BYTES * 2L / 3,
            Limits.TRANSACTION_INDEX_ENTRIES)
        .forEach(this::commit);
    scope
        .threads()
        .parallel()
        .forEach(requireNonNull(alone.get(true)), parallelism, item -> commit(List.of(item)));
  }

  private void commit(List<Item> together) {
    attempt(
        together,
        call -> Writes.commit(scope, together.stream().map(item -> item.change).toList(), call));
  }
}
