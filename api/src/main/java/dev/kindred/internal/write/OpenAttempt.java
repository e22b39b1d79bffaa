package dev.kindred.internal.write;

import dev.kindred.ConflictException;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Transaction;
import dev.kindred.internal.core.Scope;
import dev.kindred.internal.query.QueryRun;
import dev.kindred.internal.telemetry.Observed;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.OpenTransaction;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One view of an attempt whose caller says when it ends. */
public final class OpenAttempt implements OpenTransaction {
  /** The view that began it. */
  private final Scope origin;

  private final Scope scope;
  private final Attempt attempt;

  /** What queries first gave under each key that was not yet written. */
  private final Map<Key, Entity> shown;

  private final CompletableFuture<Boolean> ended;

  private OpenAttempt(
      Scope origin,
      Scope scope,
      Attempt attempt,
      Map<Key, Entity> shown,
      CompletableFuture<Boolean> ended) {
    this.origin = origin;
    this.scope = scope;
    this.attempt = attempt;
    this.shown = shown;
    this.ended = ended;
  }

  /** Begins an attempt on this thread, which telemetry reports as one operation. */
  public static OpenTransaction begin(Scope scope) {
    scope.forWriting().checkOpen();
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    Scope view = Observed.until(ended, scope, "transact");
    OpenAttempt open =
        new OpenAttempt(view, view, new Attempt(1, view.call()), new HashMap<>(), ended);
    open.resume();
    return open;
  }

  @Override
  public Transaction transaction() {
    return new BufferedTransaction(scope, attempt);
  }

  @Override
  public OpenTransaction inNamespace(String namespace) {
    return new OpenAttempt(origin, scope.inNamespace(namespace), attempt, shown, ended);
  }

  @Override
  public Stream<Entity> stream(Query query) {
    return run(query).stream().peek(this::note);
  }

  @Override
  public Page<Entity> page(Query query, int size, @Nullable Cursor cursor) {
    Page<Entity> page = run(query).page(size, cursor);
    page.items().forEach(this::note);
    return page;
  }

  @Override
  public long count(Query query) {
    return run(query).count();
  }

  private QueryRun run(Query query) {
    Call call = attempt.call();
    if (attempt.keys().stream()
        .noneMatch(key -> key.kind().equals(query.kind()) && attempt.hasWritten(key))) {
      return QueryRun.of(scope, query);
    }
    attempt.finishMerges(origin);
    return QueryRun.inTransaction(scope, query, call, attempt.writes());
  }

  private void note(Entity result) {
    if (!ended.isDone() && !result.isPartial() && !attempt.hasWritten(result.key())) {
      shown.putIfAbsent(result.key(), result);
    }
  }

  @Override
  public void suspend() {
    scope.setInBody(false);
  }

  @Override
  public void resume() {
    scope.setInBody(!ended.isDone());
  }

  @Override
  public void commit() {
    try {
      Call call = attempt.call();
      attempt.checkUse();
      attempt.finishMerges(origin);
      suspend();
      if (!attempt.replacesOnly(shown, origin) || !send(call)) {
        throw new ConflictException(
            "Another writer changed what the transaction read. Nothing was written.");
      }
    } catch (RuntimeException e) {
      ended.completeExceptionally(e);
      throw e;
    } finally {
      attempt.end();
      suspend();
      ended.complete(true);
    }
  }

  private boolean send(Call call) {
    if (attempt.isTrivial()) {
      return true;
    }
    Commit.Result outcome = Commit.send(origin, attempt, call);
    if (outcome == Commit.Result.CONFLICT_AFTER_LOST_REPLY) {
      throw attempt.unknownOutcome();
    }
    return outcome == Commit.Result.APPLIED;
  }

  @Override
  public void close() {
    if (ended.complete(false)) {
      attempt.end();
      suspend();
    }
  }
}
