package dev.kindred.spi.support;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Cursor;
import dev.kindred.Entity;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.Transaction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a transaction, for a framework that begins and commits in separate calls. It
 * belongs to the thread that began it, which may write only through it until it ends. It never runs
 * again: where {@link Store#transact} would, {@link #commit} fails.
 *
 * <p>Unlike a {@link Transaction} it runs any query. Such a query sees the attempt's own writes,
 * but the commit does not check that its results still hold. It only checks that a result which the
 * attempt went on to write had not changed, so that no update is lost.
 */
public interface OpenTransaction extends AutoCloseable {
  /** The reads that the commit checks, and the writes. */
  Transaction transaction();

  /** The same attempt as a tenant sees it; see {@link Store#inNamespace}. */
  OpenTransaction inNamespace(String namespace);

  Stream<Entity> stream(Query query);

  Page<Entity> page(Query query, int size, @Nullable Cursor cursor);

  long count(Query query);

  /** Lets the thread write through the store, or begin another transaction, until it resumes. */
  void suspend();

  void resume();

  /**
   * Applies all writes atomically, and ends the attempt.
   *
   * @throws ConflictException if what it read has changed
   * @throws CommitUnknownException if the outcome is unknown
   */
  void commit();

  /** Ends the attempt, discarding its writes unless it has committed. Safe to repeat. */
  @Override
  void close();
}
