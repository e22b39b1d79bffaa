package dev.kindred.datastore;

import com.google.datastore.v1.Entity;
import com.google.datastore.v1.Value;
import dev.kindred.Key;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;

/**
 * Keeps the library's records out of reach of a TTL policy. A policy covers its kind in every
 * namespace, so a user's on {@code Receipt.createdAt} would delete Kindred's receipts too. It acts
 * only on a property that is a timestamp, so those are stored inside an embedded entity.
 */
final class OwnTimestamps {
  private static final String PROPERTY = "kindred_timestamp";

  private OwnTimestamps() {}

  /** The entity as it is stored. The first release could not read that, so it must be shut out. */
  static Entity hide(Key key, Entity entity, Catalog catalog) {
    if (!hasCommonKind(key) || catalog.revision() == 0 || catalog.era() != Catalog.Era.CURRENT) {
      return entity;
    }
    Entity.Builder hidden = entity.toBuilder();
    entity
        .getPropertiesMap()
        .forEach(
            (name, value) -> {
              if (value.hasTimestampValue() && value.getExcludeFromIndexes()) {
                Value.Builder wrapper = Value.newBuilder().setExcludeFromIndexes(true);
                wrapper.getEntityValueBuilder().putProperties(PROPERTY, value);
                hidden.putProperties(name, wrapper.build());
              }
            });
    return hidden.build();
  }

  /** Undoes {@link #hide}. */
  static Entity reveal(Key key, Entity stored) {
    if (!hasCommonKind(key)) {
      return stored;
    }
    Entity.Builder plain = stored.toBuilder();
    stored
        .getPropertiesMap()
        .forEach(
            (name, value) -> {
              Entity wrapper = value.getEntityValue();
              Value inside = wrapper.getPropertiesOrDefault(PROPERTY, value);
              if (wrapper.getPropertiesCount() == 1 && inside.hasTimestampValue()) {
                plain.putProperties(name, inside);
              }
            });
    return plain.build();
  }

  /** Whether it is one of the library's records, of a kind that a user could pick as well. */
  private static boolean hasCommonKind(Key key) {
    return SystemKeys.isSystem(key) && key.kind().indexOf('.') < 0 && key.kind().indexOf(':') < 0;
  }
}
