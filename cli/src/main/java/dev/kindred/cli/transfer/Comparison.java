package dev.kindred.cli.transfer;

import java.util.Arrays;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Entity;
import java.util.List;
import org.jspecify.annotations.Nullable;
import dev.kindred.Index;
import dev.kindred.spi.Catalog;
import java.util.Iterator;
/** Walks two runs of entities side by side, holding one entity of each. */
public final class Comparison {
  /** Takes the two states of one key that differ. A side that lacks the key gives null. */
  public interface Differences {
    void accept(@Nullable Entity left, @Nullable Entity right);
  }

  private Comparison() {}

  /**
   * Compares runs in the order of {@link Contents#queries}, and returns how many entities are alike.
   *
   * @param indexes those of both sides. Building one clears unindexed marks, which is no difference.
   */
  public static long compare(
      Iterator<Entity> lefts, Iterator<Entity> rights, List<Index> indexes, Differences found) {
    Catalog catalog = IndexFit.catalog(indexes);
    long alike = 0;
    Entity left = next(lefts);
    Entity right = next(rights);
    while (left != null || right != null) {
      int order = left == null ? 1 : right == null ? -1 : order(left.key(), right.key());
      if (left != null && right != null && order == 0 && isAlike(left, right, catalog)) {
        alike++;
      } else {
        found.accept(order <= 0 ? left : null, order >= 0 ? right : null);
      }
      left = order <= 0 ? next(lefts) : left;
      right = order >= 0 ? next(rights) : right;
    }
    return alike;
  }

  private static int order(Key left, Key right) {
    return left.equals(right)
        ? 0
        : Arrays.compareUnsigned(Contents.position(left), Contents.position(right));
  }

  private static boolean isAlike(Entity left, Entity right, Catalog catalog) {
    try {
      return left.equals(right) || catalog.put(left).entity().equals(catalog.put(right).entity());
    } catch (InvalidInputException unindexable) {
      return false;
    }
  }

  private static @Nullable Entity next(Iterator<Entity> entities) {
    return entities.hasNext() ? entities.next() : null;
  }
}
