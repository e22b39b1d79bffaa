package dev.kindred.spanner;

import com.google.cloud.ByteArray;
import com.google.cloud.spanner.KeySet;
import com.google.cloud.spanner.Mutation;
import com.google.common.collect.ImmutableList;
import dev.kindred.spi.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The rows that one commit changes, kept within Spanner's limits, none of which the emulator
 * enforces. Each entity may be added once.
 */
final class Rows {
  static final String TOO_MANY =
      "the commit is over Spanner's limit of 80,000 mutations or 100 MiB. Each new index entry counts 6 mutations, and each one replaced or deleted counts 1; both count 1 more if the store has a reversible index. Write fewer entities in one transaction.";

  private static final int MUTATIONS = 80_000;

  /** Of 100 MiB with indexes, less room for what Spanner adds to each row. */
  private static final long BYTES = 90L << 20;

  /** The columns of an entity's row. */
  private static final int ENTITY_MUTATIONS = 7;

  /** The columns of an entry's row. */
  private static final int ENTRY_MUTATIONS = 5;

  /** Each entry that is written or deleted counts once more for each of these. */
  private final int nativeIndexes;

  // The client folds neighbours of one sort into one mutation, which names its columns once.
  private final List<Mutation> deletes = new ArrayList<>();
  private final List<Mutation> entities = new ArrayList<>();
  private final List<Mutation> oldEntries = new ArrayList<>();
  private final List<Mutation> newEntries = new ArrayList<>();
  private long mutations;
  private long bytes;

  Rows(Catalog catalog) {
    nativeIndexes =
        Layout.readsBackwards(catalog.entries().stream().map(Catalog.Entry::index)) ? 2 : 1;
  }

  /** Whether one commit holds the writes, whatever rows they replace. */
  boolean surelyHold(List<RowWrite> writes) {
    return fit(
        writes.stream().mapToLong(write -> toRewrite(write, OldRow.UNREAD)).sum(),
        writes.stream().mapToLong(RowWrite::bytes).sum());
  }

  private static boolean fit(long mutations, long bytes) {
    return mutations <= MUTATIONS && bytes <= BYTES;
  }

  /** Adds a write in the cheaper of two ways, or nothing if it does not fit. */
  boolean add(RowWrite write, OldRow old) {
    if (!write.writes()) {
      return true;
    }
    Map<ByteArray, Boolean> known = write.deletes() ? null : old.entries();
    long rewrite = toRewrite(write, old);
    long cost = known == null ? rewrite : Math.min(rewrite, toAmend(write, known));
    if (!fit(mutations + cost, bytes + write.bytes())) {
      return false;
    }
    mutations += cost;
    bytes += write.bytes();
    if (write.deletes()) {
      deletes.add(Mutation.delete(Layout.ENTITIES, write.rowKey()));
      return true;
    }
    entities.add(write.entityRow());
    if (known != null && cost < rewrite) {
      write.dropped(known).forEach(entry -> oldEntries.add(write.removal(entry)));
      addEntries(write, write.added(known));
      return true;
    }
    if (old.entryCount() > 0) {
      oldEntries.add(Mutation.delete(Layout.ENTRIES, KeySet.prefixRange(write.rowKey())));
    }
    addEntries(write, write.entries().keySet());
    return true;
  }

  private void addEntries(RowWrite write, Set<ByteArray> entries) {
    entries.forEach(entry -> newEntries.add(write.entryRow(entry)));
  }

  /** The cost of deleting all old entries at once. Each takes a row out of each native index. */
  private long toRewrite(RowWrite write, OldRow old) {
    if (!write.writes()) {
      return 0;
    }
    long rows = write.deletes() ? 0 : ENTITY_MUTATIONS + toWrite(write.entries().size());
    return rows + 1 + nativeIndexes * old.entryCount();
  }

  /** The cost of touching only the entries that differ. */
  private long toAmend(RowWrite write, Map<ByteArray, Boolean> old) {
    return ENTITY_MUTATIONS
        + toWrite(write.added(old).size())
        + (1L + nativeIndexes) * write.dropped(old).size();
  }

  private long toWrite(long entries) {
    return (ENTRY_MUTATIONS + nativeIndexes) * entries;
  }

  /** The most mutations that Spanner is expected to count. */
  long reckoned() {
    return mutations;
  }

  /** The rows of entities, and the entries written. */
  long count() {
    return (long) deletes.size() + entities.size() + newEntries.size();
  }

  /** In the order in which Spanner must apply them. */
  List<Mutation> mutations() {
    return ImmutableList.<Mutation>builder()
        .addAll(deletes)
        .addAll(entities)
        .addAll(oldEntries)
        .addAll(newEntries)
        .build();
  }
}
