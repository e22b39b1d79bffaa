package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.cli.transfer.Staging.Staged;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Claims;
import dev.kindred.spi.support.EntityCheck;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tests rows against indexes, without a store. */
public final class IndexFit {
  private IndexFit() {}

  /** A catalog of just these indexes. */
  public static Catalog catalog(List<Index> indexes) {
    return Catalog.EMPTY.withEntries(
        indexes.stream().map(index -> new Catalog.Entry(index, Catalog.State.READY, -1)).toList());
  }

  /**
   * The entity as it would be stored under the catalog, or the error that its write would get. A
   * file cannot say whether 5 is a long or a double, so numbers take the declared types.
   */
  public static Entity stored(Entity entity, Catalog catalog) {
    Key key = entity.key();
    Entity keyed = key.isComplete() ? entity : entity.withKey(key.withId(1));
    return unconverted(DeclaredTypes.convert(keyed, catalog.types(KindName.of(key))), catalog)
        .withKey(key);
  }

  private static Entity unconverted(Entity entity, Catalog catalog) {
    KindName kind = KindName.of(entity.key());
    EntityCheck.checkTypes(entity, catalog.types(kind));
    if (Claims.of(entity, catalog.uniqueIndexes(kind)).size() > Limits.UNIQUE_VALUES) {
      throw new LimitExceededException(
          entity.key() + " has more than " + Limits.UNIQUE_VALUES + " values in unique indexes");
    }
    return catalog.put(entity).entity();
  }

  /**
   * Those of the indexes that cannot hold the rows exactly as they are, each with one reason. A
   * store has such rows while a build is unfinished, and a backup when it is not a snapshot.
   */
  public static Map<Index, String> refusing(Staging rows, List<Index> indexes) throws IOException {
    if (indexes.isEmpty()) {
      return Map.of();
    }
    Map<Index, String> refusing = new LinkedHashMap<>();
    Catalog catalog = catalog(indexes);
    try (Duplicates duplicates = new Duplicates()) {
      for (List<Staged> batch : rows.keyed(false)) {
        for (Staged row : batch) {
          for (String reason; (reason = refusal(row.entity(), catalog)) != null; ) {
            refusing.put(culprit(row.entity(), catalog), reason);
            catalog =
                catalog(indexes.stream().filter(index -> !refusing.containsKey(index)).toList());
          }
          duplicates.add(row.number(), row.entity(), catalog);
        }
      }
      duplicates.report(1, (index, number, reason) -> refusing.putIfAbsent(index, reason));
    }
    return refusing;
  }

  /**
   * An index that refuses the entity by itself; or the last, if they pass a limit only together.
   */
  private static Index culprit(Entity entity, Catalog catalog) {
    List<Index> suspects = catalog.indexes(KindName.of(entity.key()));
    return suspects.stream()
        .filter(index -> refusal(entity, catalog(List.of(index))) != null)
        .findFirst()
        .orElse(suspects.get(suspects.size() - 1));
  }

  private static @Nullable String refusal(Entity entity, Catalog catalog) {
    try {
      unconverted(entity, catalog);
      return null;
    } catch (InvalidInputException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
