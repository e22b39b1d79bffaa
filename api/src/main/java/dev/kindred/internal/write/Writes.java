package dev.kindred.internal.write;

import dev.kindred.CommitUnknownException;
import dev.kindred.Key;
import dev.kindred.Write;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import java.util.List;

/** Writes outside a transaction, one commit at a time. */
public final class Writes {
  private Writes() {}

  /** Applies one write atomically, and returns its key. */
  public static Key one(Scope scope, Write write) {
    Call call = scope.call();
    Change change = Change.plan(scope, write, call);
    commit(scope, List.of(change), call);
    return change.key();
  }

  /** Commits changes together, or throws the first one's conflict if any condition fails. */
  static void commit(Scope scope, List<Change> changes, Call call) {
    Change first = changes.get(0);
    Commit.Source source =
        new Commit.Source() {
          @Override
          public List<Mutation> mutations(Catalog catalog) {
            return changes.size() == 1
                ? List.of(first.mutation(catalog))
                : changes.stream().map(change -> change.mutation(catalog)).toList();
          }

          @Override
          public boolean resendable() {
            return changes.stream().anyMatch(Change::replacesAVersion)
                || changes.stream().allMatch(Change::mayRepeat);
          }
        };
    while (true) {
      switch (Commit.send(scope, source, call)) {
        case APPLIED -> {
          return;
        }
        case CONFLICT_AFTER_LOST_REPLY -> throw new CommitUnknownException(first.key(), null);
        case CONFLICT, DECLINED -> {
          if (changes.size() > 1 || !first.generatesId()) {
            throw first.conflict();
          }
          first.regenerateId();
        }
      }
    }
  }
}
