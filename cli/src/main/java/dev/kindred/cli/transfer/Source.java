package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.Filter;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a store through one snapshot for as long as there is one, and else as it is. */
public final class Source implements AutoCloseable {
  /** Whether to read through a snapshot. */
  public enum Snapshots {
    ALWAYS,
    IF_POSSIBLE,
    NEVER
  }

  private final Store live;
  private final Snapshots wanted;
  private @Nullable Store snapshot;

  /** Takes the snapshot. The store stays the caller's to close. */
  public Source(Store store, Snapshots wanted) {
    this.live = store;
    this.wanted = wanted;
    this.snapshot =
        wanted == Snapshots.NEVER ? null : store.admin().toolkit().snapshot().orElse(null);
    if (snapshot == null && wanted == Snapshots.ALWAYS) {
      throw new StoreException(
          "This store has no snapshots. Stop its writers, and leave out --snapshot.");
    }
  }

  /** The snapshot if there is one, and else the store. */
  public Store store() {
    return snapshot == null ? live : snapshot.system();
  }

  /** Whether all that has been read so far is from one moment. */
  public boolean isSnapshot() {
    return snapshot != null;
  }

  /** The results of one query after another, read as they are asked for. */
  public Iterator<Entity> read(List<Query> queries) {
    return new Results(queries.iterator());
  }

  @Override
  public void close() {
    if (snapshot != null) {
      snapshot.close();
    }
  }

  /** A stream's flatMap would hold a whole kind in memory behind an iterator. */
  private final class Results implements Iterator<Entity> {
    private final Iterator<Query> rest;
    private @Nullable Query query;
    private @Nullable Iterator<Entity> current;
    private @Nullable Key last;

    Results(Iterator<Query> queries) {
      this.rest = queries;
    }

    @Override
    public boolean hasNext() {
      while (query == null || !hasMore(query)) {
        if (!rest.hasNext()) {
          return false;
        }
        query = rest.next();
        current = null;
        last = null;
      }
      return true;
    }

    private boolean hasMore(Query query) {
      try {
        if (current == null) {
          current = store().stream(last == null ? query : query.gt(Query.KEY, last)).iterator();
        }
        return current.hasNext();
      } catch (StoreException e) {
        if (snapshot == null || e instanceof UnavailableException) {
          throw e;
        }
        leaveSnapshot(query, e);
        return hasMore(query);
      }
    }

    /**
     * Goes on without the snapshot, which a server keeps only for a time. If the error had another
     * cause, the live read raises it again.
     */
    private void leaveSnapshot(Query query, StoreException error) {
      if (wanted == Snapshots.ALWAYS) {
        throw error;
      } else if (last != null && !resumesAtKey(query)) {
        throw new StoreException(
            error.getMessage() + "\nTo read without a snapshot, pass --no-snapshot.", error);
      }
      close();
      snapshot = null;
      current = null;
    }

    @Override
    public Entity next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      Entity entity = Objects.requireNonNull(current).next();
      last = entity.key();
      return entity;
    }
  }

  private static boolean resumesAtKey(Query query) {
    return query.sorts().isEmpty()
        && query.limit() == Long.MAX_VALUE
        && query.offset() == 0
        && query.filters().stream().allMatch(filter -> filter.operator() == Filter.Operator.EQ);
  }
}
