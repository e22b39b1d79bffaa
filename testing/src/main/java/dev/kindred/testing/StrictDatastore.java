package dev.kindred.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.Entity;
import com.google.datastore.v1.Key;
import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.Mutation;
import com.google.datastore.v1.RunQueryRequest;
import com.google.datastore.v1.RunQueryResponse;
import com.google.datastore.v1.Value;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** What Datastore's documentation says of limits and metadata, and its emulators ignore. */
final class StrictDatastore {
  private static final int ENTITY_BYTES = 1_048_572;
  private static final int KEY_BYTES = 6 << 10;
  private static final int LOOKUP_KEYS = 1_000;
  private static final long METADATA_MILLIS = 15;
  private static final long METADATA_MILLIS_PER_RESULT = 1;

  private StrictDatastore() {}

  static Reply answer(Request request, Fault.Upstream server)
      throws IOException, InterruptedException {
    byte[] body = request.body();
    if (request.is("Commit")) {
      for (Mutation mutation : CommitRequest.parseFrom(body).getMutationsList()) {
        for (Entity entity :
            List.of(mutation.getInsert(), mutation.getUpdate(), mutation.getUpsert())) {
          if (size(entity.getKey()) > KEY_BYTES) {
            return request.error("INVALID_ARGUMENT", "key is too big");
          } else if (size(entity) > ENTITY_BYTES) {
            return request.error("INVALID_ARGUMENT", "entity is too big");
          }
        }
      }
    } else if (request.is("Lookup") && LookupRequest.parseFrom(body).getKeysCount() > LOOKUP_KEYS) {
      return request.error("INVALID_ARGUMENT", "cannot get more than 1000 keys in a single call");
    }
    Reply reply = server.send(body);
    if (request.is("RunQuery") && asksForMetadata(RunQueryRequest.parseFrom(body))) {
      int results =
          reply.messages().isEmpty()
              ? 0
              : RunQueryResponse.parseFrom(reply.body()).getBatch().getEntityResultsCount();
      Thread.sleep(METADATA_MILLIS + METADATA_MILLIS_PER_RESULT * results);
    }
    return reply;
  }

  private static boolean asksForMetadata(RunQueryRequest request) {
    return request.getQuery().getKindList().stream()
        .anyMatch(
            kind -> Set.of("__namespace__", "__kind__", "__property__").contains(kind.getName()));
  }

  // The formulas of the page "Storage size calculations".

  private static long size(Entity entity) {
    long properties =
        entity.getPropertiesMap().entrySet().stream()
            .mapToLong(property -> size(property.getKey()) + size(property.getValue()))
            .sum();
    return (entity.hasKey() ? size(entity.getKey()) : 0) + properties + 32;
  }

  private static long size(Key key) {
    String namespace = key.getPartitionId().getNamespaceId();
    long path =
        key.getPathList().stream()
            .mapToLong(step -> size(step.getKind()) + (step.hasName() ? size(step.getName()) : 8))
            .sum();
    return (namespace.isEmpty() ? 0 : size(namespace)) + path + 16;
  }

  private static long size(Value value) {
    return switch (value.getValueTypeCase()) {
      case STRING_VALUE -> size(value.getStringValue());
      case BLOB_VALUE -> value.getBlobValue().size();
      case KEY_VALUE -> size(value.getKeyValue());
      case ENTITY_VALUE -> size(value.getEntityValue());
      case ARRAY_VALUE ->
          value.getArrayValue().getValuesList().stream().mapToLong(StrictDatastore::size).sum();
      case GEO_POINT_VALUE -> 16;
      case INTEGER_VALUE, DOUBLE_VALUE, TIMESTAMP_VALUE -> 8;
      default -> 1;
    };
  }

  private static long size(String text) {
    return text.getBytes(UTF_8).length + 1L;
  }
}
