package dev.kindred.spi.support;

import dev.kindred.Index;
import dev.kindred.Query;
import dev.kindred.Sort;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The composite indexes that Datastore needs to serve a schema.
 *
 * <p>Datastore matches an equality against a leading property of either direction, and every index
 * ends in the ascending key. So one native index also serves the queries that fix leading sort
 * properties, and those that fix them all and have a key range.
 */
public final class NativeIndexes {
  private NativeIndexes() {}

  /** The distinct native indexes, each all sort part. */
  public static List<Index> of(Collection<Index> declared) {
    Set<Index> indexes = new LinkedHashSet<>();
    for (Index index : declared) {
      indexes.add(translate(index, false));
      if (index.isReversible()) {
        indexes.add(translate(index, true));
      }
    }
    return indexes.stream().filter(index -> !isBuiltIn(index)).toList();
  }

  private static Index translate(Index index, boolean mirror) {
    Index result = index.hasAncestor() ? Index.on(index.kind()).ancestor() : Index.on(index.kind());
    for (String property : index.equalities()) {
      result = result.asc(property);
    }
    for (Sort sort : index.sorts()) {
      result =
          sort.descending() != mirror ? result.desc(sort.property()) : result.asc(sort.property());
      if (sort.property().equals(Query.KEY)) {
        return result;
      }
    }
    return mirror ? result.desc(Query.KEY) : result;
  }

  private static boolean isBuiltIn(Index index) {
    List<String> properties = index.properties();
    return properties.isEmpty()
        || (properties.size() == 1 && !index.hasAncestor() && !properties.contains(Query.KEY));
  }
}
