package dev.kindred.cli.transfer;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.Catalog;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks two runs of entities side by side, holding one entity of each. */
public final class Comparison {
  /** Takes the two states of one key that differ. A side that lacks the key gives null. */
  public interface Differences {
    void accept(@Nullable Entity left, @Nullable Entity right);
  }

  private Comparison() {}

  /**
   * Compares runs in the order of {@link Contents#queries}, and returns how many entities are
   * alike.
   *
   * @param indexes those of both sides. Building one clears unindexed marks, which is no
   *     difference.
   */
  public static long compare(
      Iterator<Entity> lefts, Iterator<Entity> rights, List<Index> indexes, Differences found) {
    List<Catalog> each = indexes.stream().map(index -> IndexFit.catalog(List.of(index))).toList();
    long alike = 0;
    Entity left = next(lefts);
    Entity right = next(rights);
    while (left != null || right != null) {
      int order = left == null ? 1 : right == null ? -1 : order(left.key(), right.key());
      if (left != null && right != null && order == 0 && isAlike(left, right, each)) {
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

  private static boolean isAlike(Entity left, Entity right, List<Catalog> indexes) {
    return left.equals(right) || indexed(left, indexes).equals(indexed(right, indexes));
  }

  /** The entity without the marks that those of the indexes clear which can hold it. */
  private static Entity indexed(Entity entity, List<Catalog> indexes) {
    Entity indexed = entity;
    for (Catalog index : indexes) {
      try {
        indexed = index.put(indexed).entity();
      } catch (InvalidInputException ignored) {
        // No build could have cleared that mark.
      }
    }
    return indexed;
  }

  private static @Nullable Entity next(Iterator<Entity> entities) {
    return entities.hasNext() ? entities.next() : null;
  }
}
