package dev.kindred.datastore;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Query;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.NativeIndexes;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Values;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The two limits of Datastore that an entity within Kindred's {@link dev.kindred.Limits} can pass.
 * The formulas are those of Google's page "Storage size calculations".
 */
final class SizeLimits {
  private static final int ENTITY_BYTES = 1_048_572;
  private static final int COMPOSITE_BYTES = 2 << 20;

  /** What Datastore adds for an entity, an embedded one too, and for an index entry. */
  private static final int OVERHEAD = 32;

  private static final int KEY_OVERHEAD = 16;

  /** Datastore counts no byte of Kindred's more than 32 times, so this much always fits. */
  private static final int SMALL_BYTES = 32_000;

  /** So many entries of the longest values and keys fit, with their mirrors. */
  private static final int FEW_ENTRIES = 32;

  private SizeLimits() {}

  /** Why Datastore would refuse the mutation; null if it would not. */
  static @Nullable LimitExceededException refusal(Mutation mutation, Catalog catalog) {
    if (!(mutation instanceof Mutation.Put put)) {
      return null;
    }
    long bytes = put.bytes() <= SMALL_BYTES ? 0 : size(put.entity());
    if (bytes > ENTITY_BYTES) {
      return new LimitExceededException(
          Text.format(
              "%s takes %,d bytes on Datastore, whose limit is %,d. It adds 32 bytes for each embedded entity, and 16 and the namespace for each key. Store the property %s as bytes, or split the entity.",
              put.key(), bytes, ENTITY_BYTES, largestProperty(put.entity())));
    }
    return refusalOfEntries(put, catalog);
  }

  /** As {@link #refusal}, for the index entries alone. */
  static @Nullable LimitExceededException refusalOfEntries(Mutation put, Catalog catalog) {
    Entity entity = put.stores();
    if (entity == null || put.entries().size() <= FEW_ENTRIES) {
      return null;
    }
    long bytes =
        NativeIndexes.of(catalog.indexes(KindName.of(put.key()))).stream()
            .mapToLong(index -> sizeOfEntries(entity, index))
            .sum();
    return bytes <= COMPOSITE_BYTES
        ? null
        : new LimitExceededException(
            Text.format(
                "The entries of %s in Datastore's composite indexes take %,d bytes; its limit is %,d. Each holds the key and its values, and a reversible index has them twice. Index fewer or shorter values.",
                put.key(), bytes, COMPOSITE_BYTES));
  }

  /** An index has an entry for each combination of distinct values. */
  private static long sizeOfEntries(Entity entity, Index index) {
    long count = index.hasAncestor() ? entity.key().path().size() : 1;
    long bytes = count * (size(entity.key()) + OVERHEAD);
    for (String property : index.properties()) {
      if (!property.equals(Query.KEY)) {
        Set<@Nullable Object> values =
            new HashSet<>(Values.elements(Values.indexed(entity, property)));
        bytes = bytes * values.size() + count * values.stream().mapToLong(SizeLimits::size).sum();
        count *= values.size();
      }
    }
    return bytes;
  }

  private static String largestProperty(Entity entity) {
    return Text.quote(
        Collections.max(entity.names(), Comparator.comparingLong(name -> size(entity.get(name)))));
  }

  /** What Datastore counts for a value or an entity. */
  static long size(@Nullable Object value) {
    if (value instanceof String text) {
      return Text.utf8Length(text) + 1L;
    } else if (value instanceof Blob blob) {
      return blob.size();
    } else if (value instanceof List<?> list) {
      return list.stream().mapToLong(SizeLimits::size).sum();
    } else if (value instanceof Entity entity) {
      return (entity.hasKey() ? size(entity.key()) : 0)
          + entity.names().stream().mapToLong(name -> size(name) + size(entity.get(name))).sum()
          + OVERHEAD;
    } else if (value instanceof Key key) {
      return (key.namespace().isEmpty() ? 0 : size(key.namespace()))
          + key.path().stream()
              .mapToLong(step -> size(step.kind()) + (step.hasName() ? size(step.name()) : 8))
              .sum()
          + KEY_OVERHEAD;
    }
    return value == null || value instanceof Boolean ? 1 : value instanceof GeoPoint ? 16 : 8;
  }
}
