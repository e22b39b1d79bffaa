package dev.kindred.spi.support;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.ValueType;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Walks an entity once, to measure it and to refuse what no backend may be given. */
public final class EntityCheck {
  private final Key key;
  private long bytes;
  private int indexable;

  /** Carries an error up from a value, and collects the properties that lead to it. */
  private static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    final transient Function<String, InvalidInputException> error;
    final ArrayDeque<String> path = new ArrayDeque<>();

    Refusal(Function<String, InvalidInputException> error) {
      super(null, null, false, false);
      this.error = error;
    }
  }

  private EntityCheck(Key key) {
    this.key = key;
  }

  /** Returns the size of an entity that is within the {@link Limits}. */
  public static int measure(Entity entity) {
    Key key = entity.key();
    if (entity.isPartial()) {
      throw new InvalidInputException(
          key
              + " comes from a projection or keys-only query; writing it would drop its other properties. Get the whole entity first.");
    }
    EntityCheck check = new EntityCheck(key);
    try {
      check.key(key);
      check.properties(entity, false, 0);
    } catch (Refusal refusal) {
      throw refusal.error.apply(String.join(".", refusal.path));
    }
    return (int) check.bytes;
  }

  private void key(Key value) {
    if (value.byteSize() > Limits.KEY_BYTES) {
      throw new Refusal(
          property ->
              new LimitExceededException(
                  Text.format(
                      "The key %s takes %,d bytes; the limit is %,d. Use shorter names or fewer ancestors.",
                      (property.isEmpty() ? "" : "in property " + property + " of ")
                          + Text.abbreviate(key.toString()),
                      value.byteSize(),
                      Limits.KEY_BYTES)));
    }
    bytes += value.byteSize();
  }

  private void properties(Entity owner, boolean covered, int depth) {
    // Names that take much of the limit count one by one, so that an error names the right one.
    boolean longNames = EntityLayout.of(owner).byteSize() > Limits.NAME_BYTES;
    bytes += longNames ? 0 : EntityLayout.of(owner).byteSize();
    for (int i = 0; i < owner.size(); i++) {
      bytes += longNames ? Text.utf8Length(EntityLayout.nameAt(owner, i)) + 1 : 0;
      try {
        value(
            EntityLayout.valueAt(owner, i), covered || EntityLayout.isUnindexedAt(owner, i), depth);
      } catch (Refusal refusal) {
        refusal.path.addFirst(EntityLayout.of(owner).describe(EntityLayout.nameAt(owner, i)));
        throw refusal;
      }
    }
  }

  private void value(@Nullable Object value, boolean unindexed, int depth) {
    if (value instanceof ValueList || value instanceof Entity) {
      nested(value, unindexed, depth + 1);
    } else {
      scalar(value, unindexed);
    }
    if (bytes > Limits.ENTITY_BYTES) {
      throw exceeded(
          "brings the entity over the limit of %,d bytes. Split it, or keep the large value elsewhere.",
          Limits.ENTITY_BYTES);
    }
  }

  private void nested(Object value, boolean unindexed, int depth) {
    if (depth > Limits.NESTING) {
      throw exceeded(
          "is nested more than %d levels deep, lists included. Flatten it, or store it as bytes.",
          Limits.NESTING);
    }
    bytes++;
    if (value instanceof ValueList list) {
      for (int i = 0; i < list.size(); i++) {
        value(list.get(i), unindexed, depth);
      }
    } else if (value instanceof Entity embedded) {
      if (embedded.hasKey()) {
        key(embedded.key());
      }
      properties(embedded, unindexed, depth);
    }
  }

  private void scalar(@Nullable Object value, boolean unindexed) {
    if (value instanceof String text) {
      sized(Text.utf8Length(text), unindexed);
    } else if (value instanceof Blob blob) {
      sized(blob.size(), unindexed);
    } else if (value instanceof Key reference) {
      key(reference);
    } else {
      bytes += value == null || value instanceof Boolean ? 1 : value instanceof GeoPoint ? 16 : 8;
    }
    if (!unindexed && ++indexable > Limits.INDEXABLE_VALUES) {
      throw exceeded(
          "brings the entity over the limit of %,d indexable values. Store it with setUnindexed.",
          Limits.INDEXABLE_VALUES);
    }
  }

  private void sized(int length, boolean unindexed) {
    if (length < 0) {
      throw new Refusal(
          property ->
              new InvalidInputException(
                  "Property "
                      + property
                      + " of "
                      + key
                      + " holds a lone surrogate, which UTF-8 cannot store"));
    }
    if (!unindexed && length > Limits.INDEXABLE_BYTES) {
      throw exceeded(
          "takes %,d bytes; the limit for an indexable value is %,d. Store it unindexed (setUnindexed or @Unindexed), and keep it out of declared indexes.",
          length, Limits.INDEXABLE_BYTES);
    }
    bytes += length + 1;
  }

  private Refusal exceeded(String problem, Object... numbers) {
    return new Refusal(
        property ->
            new LimitExceededException(
                "Property " + property + " of " + key + " " + Text.format(problem, numbers)));
  }

  /**
   * Refuses a value of another type than is declared, which no query on the property would find.
   */
  public static void checkTypes(Entity entity, Map<String, ValueType> types) {
    types.forEach(
        (property, type) -> {
          for (Object value : Values.at(entity, property)) {
            if (value != null && ValueType.of(value) != type) {
              throw new InvalidInputException(
                  "Property "
                      + property
                      + " of "
                      + entity.key()
                      + " is a "
                      + ValueType.of(value)
                      + ", but the schema types it "
                      + type);
            }
          }
        });
  }
}
