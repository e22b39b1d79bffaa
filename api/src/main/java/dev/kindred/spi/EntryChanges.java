package dev.kindred.spi;

import dev.kindred.Index;
import java.util.ArrayList;
import java.util.List;

/**
 * How one state of an entity's index entries becomes the next: remove some, then add some. An entry
 * that only moved within a list property may be among both.
 */
public record EntryChanges(List<IndexEntry> removed, List<IndexEntry> added) {
  /**
   * The changes between two {@link Mutation#entries()}. An index in which the entity's values stay
   * the same costs next to nothing, so a backend in memory should keep those lists as they are.
   */
  public static EntryChanges between(List<IndexEntry> old, List<IndexEntry> wanted) {
    List<IndexEntry> before = differing(old, wanted);
    List<IndexEntry> after = differing(wanted, old);
    return new EntryChanges(without(before, after), without(after, before));
  }

  /** The entries in all indexes but one, in a form that is as quick to compare. */
  public static List<IndexEntry> dropping(Index index, List<IndexEntry> entries) {
    return entries instanceof IndexEntries planned
        ? planned.without(index)
        : entries.stream().filter(entry -> !entry.index().id().equals(index.id())).toList();
  }

  public boolean isEmpty() {
    return removed.isEmpty() && added.isEmpty();
  }

  /** The entries, less those that the others are known to have too. */
  private static List<IndexEntry> differing(List<IndexEntry> entries, List<IndexEntry> others) {
    return entries instanceof IndexEntries planned
        ? planned.outside(
            others instanceof IndexEntries twin && planned.hasSameKey(twin) ? twin : null)
        : entries;
  }

  /** Drops each entry that the others have as far from their start, or as far from their end. */
  private static List<IndexEntry> without(List<IndexEntry> entries, List<IndexEntry> others) {
    if (entries.isEmpty() || others.isEmpty()) {
      return entries;
    }
    int shift = others.size() - entries.size();
    List<IndexEntry> rest = new ArrayList<>(entries.size());
    for (int i = 0; i < entries.size(); i++) {
      IndexEntry entry = entries.get(i);
      if (!holdsAt(others, i, entry) && (shift == 0 || !holdsAt(others, i + shift, entry))) {
        rest.add(entry);
      }
    }
    return rest;
  }

  private static boolean holdsAt(List<IndexEntry> entries, int at, IndexEntry entry) {
    return at >= 0
        && at < entries.size()
        && entries.get(at).equals(entry)
        && entries.get(at).sole() == entry.sole();
  }
}
