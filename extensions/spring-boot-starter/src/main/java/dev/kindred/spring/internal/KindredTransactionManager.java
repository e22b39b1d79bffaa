package dev.kindred.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.kindred.CommitUnknownException;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.support.OpenTransaction;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.HeuristicCompletionException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.SmartTransactionObject;

/**
 * Makes each of Spring's transactions one attempt of Kindred's. Spring's base class does the
 * propagation, and refuses {@code NESTED}, as there are no savepoints.
 */
@SuppressWarnings("serial")
public final class KindredTransactionManager extends AbstractPlatformTransactionManager {
  /** The name of its bean. */
  public static final String NAME = "kindredTransactionManager";

  private final ThreadStores stores;

  /** One method's hold on a transaction, which it has joined or is about to begin. */
  private static final class Handle implements SmartTransactionObject {
    @Nullable Unit unit;

    @Override
    public boolean isRollbackOnly() {
      return unit != null && unit.rollbackOnly;
    }
  }

  public KindredTransactionManager(ThreadStores stores) {
    this.stores = stores;
  }

  private static Unit unitOf(@Nullable Object handle) {
    return requireNonNull(((Handle) requireNonNull(handle)).unit);
  }

  @Override
  protected Object doGetTransaction() {
    Handle handle = new Handle();
    handle.unit = stores.units.get();
    return handle;
  }

  @Override
  protected boolean isExistingTransaction(Object handle) {
    Unit unit = ((Handle) handle).unit;
    return unit != null && !unit.ended;
  }

  @Override
  protected void doBegin(Object handle, TransactionDefinition definition) {
    int seconds = determineTimeout(definition);
    Store store =
        seconds == TransactionDefinition.TIMEOUT_DEFAULT
            ? stores.root
            : stores.root.withTimeout(Duration.ofSeconds(seconds));
    try {
      Unit unit = new Unit(store, definition, stores.units.get());
      ((Handle) handle).unit = unit;
      stores.units.set(unit);
    } catch (StoreException e) {
      throw new CannotCreateTransactionException(String.valueOf(e.getMessage()), e);
    }
  }

  @Override
  protected Object doSuspend(Object handle) {
    Unit unit = unitOf(handle);
    unit.ifOpen(OpenTransaction::suspend);
    stores.units.remove();
    return unit;
  }

  @Override
  protected void doResume(@Nullable Object handle, Object suspended) {
    Unit unit = (Unit) suspended;
    unit.ifOpen(OpenTransaction::resume);
    stores.units.set(unit);
  }

  @Override
  protected void doCommit(DefaultTransactionStatus status) {
    Unit unit = unitOf(status.getTransaction());
    try {
      unit.ifOpen(OpenTransaction::commit);
      unit.undo.clear();
    } catch (CommitUnknownException e) {
      throw new HeuristicCompletionException(HeuristicCompletionException.STATE_UNKNOWN, e);
    } catch (StoreException e) {
      throw Errors.translate(e);
    } finally {
      end(unit);
    }
  }

  @Override
  protected void doRollback(DefaultTransactionStatus status) {
    end(unitOf(status.getTransaction()));
  }

  private static void end(Unit unit) {
    unit.ended = true;
    unit.ifOpen(OpenTransaction::close);
    unit.undo.forEach(Runnable::run);
    unit.undo.clear();
  }

  @Override
  protected void doSetRollbackOnly(DefaultTransactionStatus status) {
    unitOf(status.getTransaction()).rollbackOnly = true;
  }

  @Override
  protected void doCleanupAfterCompletion(Object handle) {
    stores.units.set(unitOf(handle).outer);
  }
}
