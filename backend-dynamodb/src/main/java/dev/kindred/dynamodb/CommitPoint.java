package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Backoff;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.CancellationReason;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.TransactGetItem;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;

/** Sends the one request that applies staged drafts or does not, and works out which it was. */
final class CommitPoint {
  /** Well within the ten minutes for which DynamoDB recognises a transaction's token. */
  private static final long TOKEN_NANOS = TimeUnit.MINUTES.toNanos(5);

  /**
   * What became of the request.
   *
   * @param items if it was applied, the items that it replaced, as far as they are known; after a
   *     conflict, the items whose conditions failed
   */
  record Result(Outcome outcome, Map<Key, Item> items) {
    static Result of(Outcome outcome) {
      return new Result(outcome, Map.of());
    }
  }

  private final Table table;
  private final EntityReader reader;

  CommitPoint(Table table, EntityReader reader) {
    this.table = table;
    this.reader = reader;
  }

  /** If this throws a {@link StoreException}, nothing was applied. */
  Result send(List<Draft> drafts, Call call) {
    return drafts.size() == 1 ? single(drafts.get(0), call) : transaction(drafts, call);
  }

  private Result single(Draft draft, Call call) {
    Key key = draft.mutation().key();
    Expression condition = draft.condition(false);
    try {
      Item old =
          table
              .sender()
              .once(
                  call,
                  draft.removesItem()
                      ? table.deleteItem(draft.address(), condition)
                      : table.putItem(draft.item(), condition));
      call.count(0, 0, Capacity.writes(old, draft.item()) + Capacity.gsiWrites(old, draft.item()));
      return new Result(Outcome.applied(), Map.of(key, old));
    } catch (ConditionalCheckFailedException e) {
      Item stored = new Item(e.item());
      call.count(0, 0, Capacity.writes(stored, draft.item()));
      return conflict(Map.of(key, stored), call);
    } catch (SdkException e) {
      Outcome outcome = Failures.outcome(e, table.name());
      return outcome.status() == Outcome.Status.UNKNOWN
              && landed(List.of(draft), call).contains(key)
          ? applied(List.of(draft))
          : Result.of(outcome);
    }
  }

  /** The keys whose puts are seen to have been applied, after a reply was lost. */
  Set<Key> landed(List<Draft> drafts, Call call) {
    Map<Item, Draft> puts = new LinkedHashMap<>();
    drafts.stream()
        .filter(draft -> draft.item().isLive())
        .forEach(draft -> puts.put(draft.address(), draft));
    Set<Key> landed = new HashSet<>();
    try {
      if (!puts.isEmpty()) {
        table
            .fetch(List.copyOf(puts.keySet()), call)
            .found()
            .forEach(
                (address, stored) -> {
                  Draft draft = requireNonNull(puts.get(address));
                  if (stored.version().equals(draft.item().version())) {
                    landed.add(draft.mutation().key());
                  }
                });
      }
      return landed;
    } catch (StoreException e) {
      return Set.of();
    }
  }

  /**
   * A transaction whose reply is lost is sent again under its token, which applies it only once.
   */
  private Result transaction(List<Draft> drafts, Call whole) {
    Call call = whole.endingBy(System.nanoTime() + TOKEN_NANOS);
    TransactWriteItemsRequest.Builder request =
        TransactWriteItemsRequest.builder()
            .transactItems(drafts.stream().map(table::action).toList())
            .clientRequestToken(UUID.randomUUID().toString());
    Outcome inDoubt = null;
    Backoff backoff = new Backoff(call);
    do {
      try {
        table
            .sender()
            .attempt(
                call,
                (db, settings) ->
                    db.transactWriteItems(request.overrideConfiguration(settings).build()));
        call.count(0, 0, units(drafts, true));
        return applied(drafts);
      } catch (StoreException e) {
        return Result.of(inDoubt != null ? inDoubt : Outcome.unwritten(e));
      } catch (SdkException e) {
        Outcome outcome = Failures.outcome(e, table.name());
        Map<Key, Item> failed = failedConditions(drafts, e);
        call.count(0, 0, e instanceof TransactionCanceledException ? units(drafts, false) : 0);
        if (outcome.status() == Outcome.Status.UNKNOWN) {
          inDoubt = outcome;
        } else if (inDoubt == null) {
          return failed.isEmpty() ? Result.of(outcome) : conflict(failed, call);
        } else if (!failed.isEmpty() || outcome.status() == Outcome.Status.REFUSED) {
          // The earlier request may still be on its way.
          break;
        }
      }
      call.countRetry();
    } while (backoff.pause());
    return Result.of(inDoubt);
  }

  private static long units(List<Draft> drafts, boolean applied) {
    long units = 0;
    for (Draft draft : drafts) {
      Item old = Objects.requireNonNullElse(draft.prior(), Item.NONE);
      units +=
          2 * Capacity.writes(old, draft.item())
              + (applied && !draft.isCheck() ? Capacity.gsiWrites(old, draft.item()) : 0);
    }
    return units;
  }

  private static Map<Key, Item> failedConditions(List<Draft> drafts, SdkException error) {
    Map<Key, Item> failed = new HashMap<>();
    if (error instanceof TransactionCanceledException cancelled) {
      List<CancellationReason> reasons = cancelled.cancellationReasons();
      for (int i = 0; i < reasons.size(); i++) {
        if ("ConditionalCheckFailed".equals(reasons.get(i).code())) {
          failed.put(drafts.get(i).mutation().key(), new Item(reasons.get(i).item()));
        }
      }
    }
    return failed;
  }

  /** An error without an item may mean an absent one, or a server that does not return it. */
  private Result conflict(Map<Key, Item> failed, Call call) {
    Map<Key, Item> stored = new HashMap<>(failed);
    stored.putAll(
        reader.items(
            failed.keySet().stream().filter(key -> Item.NONE.equals(failed.get(key))).toList(),
            call));
    return new Result(Outcome.conflict(), stored);
  }

  /** The condition of a draft with a prior item holds only over that item. */
  private static Result applied(List<Draft> drafts) {
    Map<Key, Item> replaced = new HashMap<>();
    drafts.forEach(
        draft ->
            replaced.put(
                draft.mutation().key(), Objects.requireNonNullElse(draft.prior(), Item.NONE)));
    return new Result(Outcome.applied(), replaced);
  }

  /** Reads the items at one instant, or returns null if DynamoDB finds them too large for that. */
  @Nullable List<Item> snapshot(List<Key> keys, Call call) {
    List<TransactGetItem> gets =
        keys.stream()
            .map(
                key ->
                    TransactGetItem.builder()
                        .get(
                            get ->
                                get.tableName(table.name()).key(Addresses.entity(key).attributes()))
                        .build())
            .toList();
    try {
      List<Item> items =
          table
              .sender()
              .repeatable(
                  call,
                  (db, settings) ->
                      db.transactGetItems(
                          request -> request.transactItems(gets).overrideConfiguration(settings)))
              .responses()
              .stream()
              .map(response -> response == null ? Item.NONE : new Item(response.item()))
              .toList();
      call.count(0, 2 * items.stream().mapToLong(Capacity::reads).sum(), 0);
      return items;
    } catch (UnavailableException e) {
      throw e;
    } catch (StoreException e) {
      if (Failures.isInvalid(e.getCause())
          || e.getCause() instanceof TransactionCanceledException) {
        return null;
      }
      throw e;
    }
  }
}
