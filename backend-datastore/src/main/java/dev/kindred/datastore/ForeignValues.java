package dev.kindred.datastore;

import com.google.datastore.v1.Value;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.spi.support.EntityLayout;
import org.jspecify.annotations.Nullable;

/**
 * Carries a native value that Kindred's model lacks, such as a key into another project, as an
 * embedded entity that holds its message. Writing that entity stores the value as it was.
 */
final class ForeignValues {
  static final String PROPERTY = "google.datastore.v1.Value";

  private ForeignValues() {}

  static Entity wrap(Value value) {
    return Entity.embedded().setUnindexed(PROPERTY, value.toByteArray()).build();
  }

  /** The value inside, or null unless reading that value back would give this very entity. */
  static @Nullable Value unwrap(Entity embedded, boolean unindexed, Database database) {
    if (embedded.size() != 1
        || embedded.hasKey()
        || !(embedded.get(PROPERTY) instanceof Blob message)
        || !(unindexed || EntityLayout.isUnindexedAt(embedded, 0))) {
      return null;
    }
    try {
      Value value = Value.parseFrom(message.asByteBuffer());
      return new EntityDecoder(database).isForeign(value)
          ? value.toBuilder().setExcludeFromIndexes(unindexed).build()
          : null;
    } catch (InvalidProtocolBufferException e) {
      return null; // the user's own bytes, which happen to have this name
    }
  }
}
