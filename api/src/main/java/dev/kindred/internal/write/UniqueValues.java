package dev.kindred.internal.write;

import static java.util.Objects.requireNonNull;

import dev.kindred.DuplicateValueException;
import dev.kindred.Index;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Claims;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Enforces unique indexes. It sits under every write path of the store, and follows the catalog
 * that comes with each write, so a process with an older schema enforces them too.
 */
public final class UniqueValues extends ForwardingBackend {
  public UniqueValues(Backend backend) {
    super(backend);
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    if (!anyConstrained(mutations, catalog)) {
      return delegate().commit(mutations, catalog, call);
    }
    try {
      List<Mutation> widened = ClaimPlan.forCommit(mutations, delegate(), catalog, call);
      if (widened == null) {
        return Outcome.conflict();
      }
      Commit.checkKeys(widened);
      Outcome outcome = delegate().commit(widened, catalog, call);
      return outcome.status() == Outcome.Status.CONFLICT
          ? unlessStale(mutations, Outcome.notApplied(null), catalog, call)
          : outcome;
    } catch (DuplicateValueException e) {
      return unlessStale(mutations, Outcome.refused(e), catalog, call);
    }
  }

  /** A conflict if the caller's own expectations fail, so that a transaction reruns its body. */
  private Outcome unlessStale(
      List<Mutation> mutations, Outcome otherwise, Catalog catalog, Call call) {
    List<Mutation> checks =
        mutations.stream()
            .filter(mutation -> mutation.expected() != null)
            .map(mutation -> Mutation.check(mutation.key(), requireNonNull(mutation.expected())))
            .toList();
    Outcome checked =
        checks.isEmpty() ? Outcome.applied() : delegate().commit(checks, catalog, call);
    return switch (checked.status()) {
      case APPLIED -> otherwise;
      case UNKNOWN -> Outcome.notApplied(checked.cause());
      default -> checked;
    };
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    if (!anyConstrained(mutations, catalog)) {
      return delegate().write(mutations, catalog, call);
    }
    return mutations.stream()
        .map(mutation -> caught(() -> commit(List.of(mutation), catalog, call)))
        .toList();
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    if (!anyConstrained(mutations, catalog)) {
      return delegate().reindex(mutations, catalog, call);
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (Mutation put : mutations) {
      Outcome claimed = caught(() -> claim(put, catalog, call));
      boolean holds =
          claimed.status() == Outcome.Status.APPLIED
              || claimed.status() == Outcome.Status.UNCHANGED;
      Outcome indexed = holds ? delegate().reindex(List.of(put), catalog, call).get(0) : claimed;
      outcomes.add(indexed.status() == Outcome.Status.UNCHANGED ? claimed : indexed);
    }
    return outcomes;
  }

  private Outcome claim(Mutation put, Catalog catalog, Call call) {
    Outcome outcome;
    try {
      List<Mutation> plan = ClaimPlan.forBuild(put, delegate(), catalog, call);
      outcome = plan.size() == 1 ? Outcome.unchanged() : delegate().commit(plan, catalog, call);
    } catch (DuplicateValueException e) {
      outcome = unlessStale(List.of(put), Outcome.refused(e), catalog, call);
    }
    // A live write claims only the values that it changes, so the build must come back to this one.
    return outcome.status() == Outcome.Status.CONFLICT ? Outcome.notApplied(null) : outcome;
  }

  /** Keeps one key's failure from standing for keys that were written already. */
  private static Outcome caught(Supplier<Outcome> write) {
    try {
      return write.get();
    } catch (UnavailableException e) {
      return Outcome.notApplied(e);
    } catch (StoreException e) {
      return Outcome.refused(e);
    }
  }

  @Override
  public void dropIndex(Index index, Call call) {
    if (index.isUnique()) {
      Scan claims =
          Range.ofKeys(Claims.kind(index.kind()), null, Claims.range(index)).scan().keysOnly();
      byte[] after = null;
      do {
        ScanResult batch =
            delegate().scan(claims.batch(after, Math.min(traits().writeKeys(), 500)), call);
        deleteAll(batch.rows(), call);
        after = batch.resumeAfter();
      } while (after != null);
    }
    delegate().dropIndex(index, call);
  }

  private void deleteAll(List<Row> rows, Call call) {
    List<Mutation> deletes = rows.stream().map(row -> Mutation.delete(row.entity().key())).toList();
    for (Outcome outcome :
        deletes.isEmpty() ? List.<Outcome>of() : delegate().write(deletes, Catalog.EMPTY, call)) {
      if (outcome.status() == Outcome.Status.REFUSED) {
        throw outcome.refusal();
      } else if (outcome.status() != Outcome.Status.APPLIED) {
        throw new UnavailableException(
            "Not all claims of the unique index were deleted", outcome.cause());
      }
    }
  }

  private static boolean anyConstrained(List<Mutation> mutations, Catalog catalog) {
    return catalog.hasUniqueIndexes()
        && mutations.stream().anyMatch(mutation -> ClaimPlan.isConstrained(mutation, catalog));
  }
}
