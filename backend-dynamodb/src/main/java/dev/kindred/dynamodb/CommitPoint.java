package dev.kindred.dynamodb;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Backoff;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.CancellationReason;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItemsRequest;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;
import software.amazon.awssdk.services.dynamodb.model.TransactionInProgressException;

/** Sends the one request that applies staged drafts or does not, and works out which it was. */
final class CommitPoint {
  /** Well within the ten minutes for which DynamoDB recognises a transaction's token. */
  private static final long TOKEN_NANOS = TimeUnit.MINUTES.toNanos(5);

  private static final long LEARNING_NANOS = TimeUnit.SECONDS.toNanos(10);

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

  CommitPoint(Table table) {
    this.table = table;
  }

  Result send(List<Draft> drafts, Call call) {
    return drafts.size() == 1 && !drafts.get(0).needsTransaction()
        ? single(drafts.get(0), call)
        : transaction(drafts, call);
  }

  private Result single(Draft draft, Call call) {
    Key key = draft.mutation().key();
    Expression condition = draft.condition(false);
    Sender.Request<Item> request =
        draft.removesItem()
            ? table.deleteItem(draft.address(), condition)
            : table.putItem(draft.item(), condition);
    boolean repeatable = draft.isRepeatable();
    Outcome inDoubt = null;
    Backoff backoff = new Backoff(call);
    for (int sent = 0; ; sent++) {
      try {
        Item old =
            repeatable
                ? table.sender().attempt(call, sent, request)
                : table.sender().once(call, request);
        call.count(0, 0, Capacity.replacing(old, draft.item()));
        return new Result(Outcome.applied(), Map.of(key, old));
      } catch (ConditionalCheckFailedException e) {
        call.count(0, 0, Capacity.writes(new Item(e.item()), draft.item()));
        return failed(Map.of(0, e.item()), List.of(draft), inDoubt, call);
      } catch (StoreException e) {
        return Result.of(inDoubt != null ? inDoubt : Outcome.unwritten(e));
      } catch (SdkException e) {
        Outcome outcome = Failures.outcome(e, table.name());
        if (outcome.status() == Outcome.Status.UNKNOWN) {
          inDoubt = outcome;
          if (!landed(List.of(draft), e, false, call).isEmpty()) {
            return applied(List.of(draft));
          }
        }
        if (inDoubt == null
            || !repeatable
            || outcome.status() == Outcome.Status.REFUSED
            || !backoff.pause()) {
          return Result.of(inDoubt != null ? inDoubt : outcome);
        }
        call.countRetry();
      }
    }
  }

  /** The keys whose writes are seen to have been applied, after an error that leaves that open. */
  Set<Key> landed(List<Draft> drafts, SdkException error, boolean inBatch, Call call) {
    Set<Key> landed = new HashSet<>();
    try {
      List<Item> items = table.getAll(drafts.stream().map(Draft::address).toList(), toLearn(call));
      for (int i = 0; i < drafts.size(); i++) {
        Draft draft = drafts.get(i);
        if (draft.isShownBy(items.get(i))) {
          landed.add(draft.mutation().key());
        } else if (!draft.item().isLive() && !items.get(i).isLive()) {
          // The key is as the delete would leave it. But if the request is still on its way, it
          // must not remove a later entity, and only a request with a condition can be stopped.
          if (Failures.isServerError(error)) {
            landed.add(draft.mutation().key());
          } else if (!inBatch) {
            table.raiseBarrier(draft.address(), toLearn(call));
            landed.add(draft.mutation().key());
          }
        }
      }
    } catch (StoreException e) {
      // What has not been seen stays in doubt.
    }
    drafts.stream()
        .filter(draft -> landed.contains(draft.mutation().key()))
        .forEach(draft -> call.count(0, 0, Capacity.replacing(draft.replaced(), draft.item())));
    return landed;
  }

  /** The part of a call that is spent on finding out what became of a write. */
  static Call toLearn(Call call) {
    return call.endingBy(System.nanoTime() + LEARNING_NANOS);
  }

  /**
   * A transaction whose reply is lost is sent again under its token, which applies it only once. If
   * DynamoDB then cancels it, no earlier request that reached DynamoDB has been applied, or will
   * be.
   */
  private Result transaction(List<Draft> drafts, Call whole) {
    Call call = whole.endingBy(System.nanoTime() + TOKEN_NANOS);
    TransactWriteItemsRequest.Builder request =
        TransactWriteItemsRequest.builder()
            .transactItems(new Actions(table.name()).of(drafts))
            .clientRequestToken(UUID.randomUUID().toString());
    Outcome inDoubt = null;
    boolean allArrived = true;
    Backoff backoff = new Backoff(call);
    int sent = 0;
    do {
      try {
        table
            .sender()
            .attempt(
                call,
                sent++,
                (db, settings) ->
                    db.transactWriteItems(request.overrideConfiguration(settings).build()));
        call.count(0, 0, units(drafts, true));
        return applied(drafts);
      } catch (StoreException e) {
        return Result.of(inDoubt != null ? inDoubt : Outcome.unwritten(e));
      } catch (SdkException e) {
        Outcome outcome = Failures.outcome(e, table.name());
        Map<Integer, Map<String, AttributeValue>> failed = failedConditions(e);
        call.count(0, 0, e instanceof TransactionCanceledException ? units(drafts, false) : 0);
        if (outcome.status() == Outcome.Status.UNKNOWN) {
          inDoubt = outcome;
          allArrived &= Failures.isServerError(e) || e instanceof TransactionInProgressException;
        } else if (!failed.isEmpty()) {
          return failed(failed, drafts, allArrived ? null : inDoubt, call);
        } else if (inDoubt == null) {
          return Result.of(outcome);
        } else if (outcome.status() == Outcome.Status.REFUSED) {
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
      Item old = draft.replaced();
      units += 2L * draft.carried().deletes().size();
      units +=
          2
              * draft.carried().puts().stream()
                  .mapToLong(row -> Capacity.writes(Item.NONE, row))
                  .sum();
      units +=
          2 * Capacity.writes(old, draft.item())
              + (applied && !draft.isCheck() ? Capacity.gsiWrites(old, draft.item()) : 0);
    }
    return units;
  }

  /**
   * The places of the actions whose conditions failed, with the items that the error carries for
   * them.
   */
  private static Map<Integer, Map<String, AttributeValue>> failedConditions(SdkException error) {
    Map<Integer, Map<String, AttributeValue>> failed = new HashMap<>();
    if (error instanceof TransactionCanceledException cancelled) {
      List<CancellationReason> reasons = cancelled.cancellationReasons();
      for (int i = 0; i < reasons.size(); i++) {
        if ("ConditionalCheckFailed".equals(reasons.get(i).code())) {
          failed.put(i, reasons.get(i).item());
        }
      }
    }
    return failed;
  }

  /**
   * What failed conditions mean. They may have failed over an earlier delivery of the very request.
   * And while one is in doubt, they are a conflict only if it can never be applied.
   */
  private Result failed(
      Map<Integer, Map<String, AttributeValue>> failed,
      List<Draft> drafts,
      @Nullable Outcome inDoubt,
      Call call) {
    Map<Key, Item> stored = new HashMap<>();
    boolean ruledOut = false;
    for (var each : failed.entrySet()) {
      Draft draft = drafts.get(each.getKey());
      Item item;
      try {
        item = table.failedItem(draft.address(), each.getValue(), call);
      } catch (StoreException e) {
        return Result.of(inDoubt != null ? inDoubt : Outcome.unwritten(e));
      }
      if (draft.isShownBy(item)) {
        return applied(drafts);
      }
      ruledOut |= draft.isRuledOutBy(item);
      stored.put(draft.mutation().key(), item);
    }
    return inDoubt == null || ruledOut
        ? new Result(Outcome.conflict(), stored)
        : Result.of(inDoubt);
  }

  /** The condition of a draft with a prior item holds only over that item. */
  private static Result applied(List<Draft> drafts) {
    Map<Key, Item> replaced = new HashMap<>();
    drafts.forEach(draft -> replaced.put(draft.mutation().key(), draft.replaced()));
    return new Result(Outcome.applied(), replaced);
  }
}
