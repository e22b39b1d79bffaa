package dev.kindred.spring.internal;

import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.EntityOperations;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Transaction;
import dev.kindred.patterns.NewTask;
import dev.kindred.patterns.TaskQueue;
import dev.kindred.spi.support.OpenTransaction;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.transaction.InvalidIsolationLevelException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The store for one call: a tenant's part of it, inside a transaction or not. */
public final class View {
  private final Store store;
  private final @Nullable Unit unit;
  private final @Nullable OpenTransaction open;

  View(Store root, @Nullable String tenant, @Nullable Unit unit) {
    OpenTransaction whole = unit == null || unit.ended ? null : unit.open;
    this.store = tenant == null ? root : root.inNamespace(tenant);
    this.unit = unit;
    this.open = whole == null || tenant == null ? whole : whole.inNamespace(tenant);
  }

  public Store store() {
    return store;
  }

  /** Where to get by key. */
  public EntityOperations reads() {
    return open == null ? store : open.transaction();
  }

  /** Where to write. It refuses a write that a rollback would leave in place. */
  public EntityOperations writes() {
    if (unit == null && TransactionSynchronizationManager.isActualTransactionActive()) {
      throw new InvalidDataAccessApiUsageException(
          "The transaction belongs to another store, and could not roll this write back. Write in a method that is @Transactional(\""
              + KindredTransactionManager.NAME
              + "\"), or has the propagation NOT_SUPPORTED.");
    } else if (unit != null && !unit.ended && unit.readOnly) {
      throw new InvalidDataAccessApiUsageException(
          "The transaction is read-only. Take readOnly off the outermost @Transactional, or write under REQUIRES_NEW.");
    }
    return reads();
  }

  /** Reads and writes in the thread's transaction, or else in one that may run several times. */
  public <T> T atomically(Function<EntityOperations, T> body) {
    EntityOperations writes = writes();
    return open == null ? store.transactAndGet(body::apply) : body.apply(writes);
  }

  /**
   * Makes several writes. If they fail halfway, the thread's transaction can only roll back, even
   * if the caller catches the failure.
   */
  public <T> T writeSeveral(Supplier<T> writes) {
    try {
      return writes.get();
    } catch (RuntimeException e) {
      if (unit != null && open != null) {
        unit.rollbackOnly = true;
      }
      throw e;
    }
  }

  /** Keeps an action to run if the thread's transaction does not commit. */
  public void onRollback(Runnable undo) {
    if (unit != null && !unit.ended) {
      unit.undo.push(undo);
    }
  }

  /** Adds a task, and returns its id. */
  public String enqueue(String queue, NewTask task) {
    try {
      TaskQueue tasks = TaskQueue.of(store, queue);
      return writes() instanceof Transaction transaction
          ? tasks.enqueue(transaction, task)
          : tasks.enqueue(task);
    } catch (StoreException e) {
      throw Errors.translate(e);
    }
  }

  public List<Entity> list(Query query) {
    return open == null ? store.list(query) : stream(query).toList();
  }

  public Stream<Entity> stream(Query query) {
    return open == null ? store.stream(query) : forQuery(open).stream(query);
  }

  public Page<Entity> page(Query query, int size, @Nullable Cursor cursor) {
    return open == null
        ? store.page(query, size, cursor)
        : forQuery(open).page(query, size, cursor);
  }

  public long count(Query query) {
    return open == null ? store.count(query) : forQuery(open).count(query);
  }

  private OpenTransaction forQuery(OpenTransaction transaction) {
    if (unit != null && unit.checksAllReads) {
      throw new InvalidIsolationLevelException(
          "A commit cannot check that a repository's query still has the same results, which this isolation asks for."
              + " Use the default isolation, or list a guarded group through CurrentStore.operations().");
    }
    return transaction;
  }
}
