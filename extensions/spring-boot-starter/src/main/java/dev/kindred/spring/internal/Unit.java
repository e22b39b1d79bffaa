package dev.kindred.spring.internal;

import dev.kindred.Store;
import dev.kindred.spi.support.OpenTransaction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;

/** One of Spring's transactions, which all methods that take part in it share. */
final class Unit {
  /** Null if it only reads, and need not check what it read. */
  final @Nullable OpenTransaction open;

  final boolean readOnly;

  /** Whether its isolation allows no read that the commit does not check. */
  final boolean checksAllReads;

  /** If this one began in a callback of a transaction that had ended, that transaction. */
  final @Nullable Unit outer;

  /** What restores the caller's objects if it does not commit, the latest first. */
  final Deque<Runnable> undo = new ArrayDeque<>();

  boolean rollbackOnly;
  boolean ended;

  Unit(Store store, TransactionDefinition definition, @Nullable Unit outer) {
    this.readOnly = definition.isReadOnly();
    this.checksAllReads =
        definition.getIsolationLevel() >= TransactionDefinition.ISOLATION_REPEATABLE_READ;
    this.outer = outer;
    this.open = readOnly && !checksAllReads ? null : store.admin().toolkit().begin();
  }

  /** Does something to Kindred's transaction, if there is one. */
  void ifOpen(Consumer<OpenTransaction> action) {
    if (open != null) {
      action.accept(open);
    }
  }
}
