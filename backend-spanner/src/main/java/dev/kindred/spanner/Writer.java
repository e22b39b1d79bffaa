package dev.kindred.spanner;

import com.google.cloud.spanner.ReadContext;
import com.google.cloud.spanner.ResultSet;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Patch;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.EntityCheck;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks versions and writes entities, within the limits of a commit. */
final class Writer {
  /**
   * The client repeats one of a commit's mutations, which may hold all its entities, in the request
   * that begins the transaction. That request may take only 10 MiB.
   */
  private static final long REPEATED_BYTES = 256 << 10;

  private final Connection connection;
  private final Transactions transactions;

  Writer(Connection connection, Transactions transactions) {
    this.connection = connection;
    this.transactions = transactions;
  }

  Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    if (mutations.get(0) instanceof Mutation.Update update) {
      return patch(update.patch(), call);
    }
    try {
      List<RowWrite> writes = mutations.stream().map(RowWrite::new).toList();
      if (writes.stream().noneMatch(RowWrite::writes)) {
        return check(writes, call);
      }
      Commit commit = new Commit(writes, catalog, call);
      return commit.run(commit::planAll).get(0);
    } catch (StoreException e) {
      return Outcome.unwritten(e);
    }
  }

  /** Reads the body under a lock and writes it back, so that patches of one key queue up. */
  private Outcome patch(Patch patch, Call call) {
    Key key = patch.key();
    if (!Layout.fits(key)) {
      return Outcome.conflict();
    }
    AtomicBoolean matched = new AtomicBoolean();
    Outcome outcome =
        transactions.run(
            call,
            tx -> {
              Optional<Entity> patched;
              try (ResultSet row =
                  tx.read(
                      Layout.ENTITIES,
                      Layout.keySet(List.of(key)),
                      Reader.ENTITY,
                      OldRows.FOR_UPDATE)) {
                patched =
                    Optional.ofNullable(Reader.entities(row, call).get(key))
                        .flatMap(found -> patch.applyTo(found.value()));
              }
              patched.ifPresent(EntityCheck::measure);
              matched.set(patched.isPresent());
              return patched.map(RowWrite::bodyRow).stream().toList();
            });
    if (outcome.status() != Outcome.Status.APPLIED) {
      return outcome;
    }
    call.count(0, 0, matched.get() ? 1 : 0);
    return matched.get() ? outcome : Outcome.conflict();
  }

  /** One read is a snapshot, so checks alone need no transaction. */
  private Outcome check(List<RowWrite> writes, Call call) {
    OldRows old =
        connection.reading(
            call, (client, exchange) -> new OldRows(client.singleUse(), call).read(writes));
    return writes.stream().allMatch(old::allow) ? Outcome.applied() : Outcome.conflict();
  }

  /**
   * Writes a batch in as few commits as hold it. With {@code skipSame}, it only repairs entries.
   */
  List<Outcome> write(List<Mutation> mutations, Catalog catalog, boolean skipSame, Call call) {
    List<RowWrite> writes = mutations.stream().map(RowWrite::new).toList();
    List<Outcome> outcomes = new ArrayList<>(writes.size());
    int most = writes.size();
    while (outcomes.size() < writes.size()) {
      int end = Math.min(outcomes.size() + most, writes.size());
      Commit commit = new Commit(writes.subList(outcomes.size(), end), catalog, call);
      List<Outcome> part = commit.run(old -> commit.planEach(old, skipSame));
      // Indexes that a user added to the tables cost mutations too, which only Spanner can count.
      if (part.size() > 1
          && part.stream().anyMatch(outcome -> outcome.cause() instanceof LimitExceededException)) {
        most = part.size() / 2;
      } else {
        outcomes.addAll(part);
      }
    }
    return outcomes;
  }

  /** One native transaction over some writes, or over as many of the first as fit. */
  private final class Commit {
    private final List<RowWrite> writes;
    private final Catalog catalog;
    private final Call call;
    private final List<Outcome> planned = new ArrayList<>();
    private Rows rows;

    Commit(List<RowWrite> writes, Catalog catalog, Call call) {
      this.writes = writes;
      this.catalog = catalog;
      this.call = call;
      this.rows = new Rows(catalog);
    }

    /** The outcomes that the planner gave, with the transaction's own for those that it applies. */
    List<Outcome> run(Consumer<OldRows> planner) {
      Outcome outcome =
          transactions.run(
              call,
              tx -> {
                planned.clear();
                rows = new Rows(catalog);
                planner.accept(readIfNeeded(tx));
                return rows.mutations();
              });
      if (planned.isEmpty()) {
        return Collections.nCopies(writes.size(), outcome);
      } else if (outcome.status() == Outcome.Status.APPLIED) {
        call.count(0, 0, rows.count());
      }
      planned.replaceAll(each -> each.status() == Outcome.Status.APPLIED ? outcome : each);
      return planned;
    }

    /**
     * Reads the rows whose versions matter, or all of them if the commit is large or their old
     * entries could overfill it. The read takes the place of the request that begins a transaction.
     */
    private OldRows readIfNeeded(ReadContext tx) {
      boolean small =
          rows.surelyHold(writes)
              && writes.stream().mapToLong(RowWrite::bytes).sum() <= REPEATED_BYTES;
      return new OldRows(tx, call)
          .read(
              writes.stream()
                  .filter(write -> !small || write.mutation().expected() != null)
                  .toList());
    }

    /** All the writes or none, under one outcome. */
    void planAll(OldRows old) {
      if (!writes.stream().allMatch(old::allow)) {
        planned.add(Outcome.conflict());
        return;
      }
      RowWrite excess = addAll(old);
      if (excess != null) {
        // It may yet fit if the entries that stay the same are left alone.
        old.readEntries(writes.stream().filter(write -> !write.entries().isEmpty()).toList());
        excess = addAll(old);
      }
      if (excess != null) {
        throw tooMany(excess);
      }
      planned.add(Outcome.applied());
    }

    /** Fills the commit afresh, and returns the first write that does not fit. */
    private @Nullable RowWrite addAll(OldRows old) {
      rows = new Rows(catalog);
      for (RowWrite write : writes) {
        if (!rows.add(write, old.of(write.key()))) {
          return write;
        }
      }
      return null;
    }

    /** Each write under its own outcome, until the commit is full. */
    void planEach(OldRows old, boolean skipSame) {
      if (skipSame) {
        old.readEntries(writes);
      }
      for (RowWrite write : writes) {
        OldRow row = old.of(write.key());
        if (!old.allow(write)) {
          planned.add(Outcome.conflict());
        } else if (skipSame && write.entries().equals(row.entries())) {
          planned.add(Outcome.unchanged());
        } else if (rows.add(write, row)) {
          planned.add(Outcome.applied());
        } else if (planned.isEmpty()) {
          planned.add(Outcome.refused(tooMany(write)));
        } else {
          return;
        }
      }
    }
  }

  private static LimitExceededException tooMany(RowWrite write) {
    return new LimitExceededException("With " + write.key() + ", " + Rows.TOO_MANY);
  }
}
