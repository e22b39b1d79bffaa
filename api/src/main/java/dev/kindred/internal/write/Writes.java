package dev.kindred.internal.write;

import dev.kindred.CommitUnknownException;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Write;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import java.util.List;
import java.util.function.Function;

/** Writes outside a transaction, one commit at a time. */
public final class Writes {
  private Writes() {}

  /** Applies one write atomically, and returns its key. */
  public static Key one(Scope scope, Write write) {
    Call call = scope.call();
    Change change = new Change(scope, write, scope.lease().current(call).catalog());
    commit(scope, List.of(change), call);
    return change.key();
  }

  /** Commits changes together. A conditional one must come alone. */
  static void commit(Scope scope, List<Change> changes, Call call) {
    Change first = changes.get(0);
    Function<Catalog, List<Mutation>> plan =
        catalog ->
            changes.size() == 1
                ? List.of(first.mutation(catalog))
                : changes.stream().map(change -> change.mutation(catalog)).toList();
    Version expected = first.mutation().expected();
    while (true) {
      switch (Commit.send(scope, plan, () -> expected != null && !expected.isAbsent(), call)) {
        case APPLIED -> {
          return;
        }
        case CONFLICT_AFTER_LOST_REPLY -> throw new CommitUnknownException(first.key(), null);
        case CONFLICT -> {
          if (changes.stream().noneMatch(Change::generatesId)) {
            throw first.conflict();
          }
          changes.forEach(change -> change.regenerateId());
        }
      }
    }
  }
}
