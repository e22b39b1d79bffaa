package dev.kindred.datastore;

import com.google.api.gax.rpc.StatusCode.Code;
import com.google.datastore.v1.Mutation.ConflictResolutionStrategy;
import dev.kindred.Entity;
import dev.kindred.Version;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import java.util.List;

/** A put or a delete, with the message that asks for it under its expected version. */
record NativeWrite(Mutation mutation, com.google.datastore.v1.Mutation message) {
  /** The most that a request adds to each message: its field number and its length. */
  private static final int FRAME_BYTES = 5;

  static NativeWrite of(Mutation mutation, Catalog catalog, Database database) {
    Version expected = mutation.expected();
    var message = com.google.datastore.v1.Mutation.newBuilder();
    if (expected != null && !expected.isAbsent()) {
      message
          .setBaseVersion(Stored.number(expected))
          .setConflictResolutionStrategy(ConflictResolutionStrategy.FAIL);
    }
    return new NativeWrite(
        mutation,
        mutation
            .match(
                put ->
                    expected == null
                        ? message.setUpsert(encode(put, catalog, database))
                        : expected.isAbsent()
                            ? message.setInsert(encode(put, catalog, database))
                            : message.setUpdate(encode(put, catalog, database)),
                delete -> message.setDelete(database.encode(delete.key())),
                check -> {
                  throw new IllegalArgumentException("A check is no write");
                },
                Mutation.Update::notOffered)
            .build());
  }

  private static com.google.datastore.v1.Entity encode(
      Mutation.Put put, Catalog catalog, Database database) {
    Entity entity = put.entity();
    Stored stored = Stored.in(put.expected());
    var encoded =
        OwnTimestamps.hide(put.key(), new EntityEncoder(database).entity(entity), catalog);
    return stored == null
        ? encoded
        : stored.restore(encoded, entity, catalog.indexes(KindName.of(put.key())));
  }

  /** The size of a request that holds the writes. */
  static long bytes(List<NativeWrite> writes) {
    return writes.stream()
        .mapToLong(write -> write.message.getSerializedSize() + FRAME_BYTES)
        .sum();
  }

  boolean isConditional() {
    return mutation.expected() != null;
  }

  /** Whether the failure of a commit can mean that this write's condition did not hold. */
  boolean explains(RpcFailure failure) {
    return message.hasInsert()
        ? failure.is(Code.ALREADY_EXISTS)
        : message.hasBaseVersion() && failure.isPrecondition();
  }
}
