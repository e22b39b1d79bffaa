package dev.kindred.datastore;

import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.LookupResponse;
import com.google.datastore.v1.PropertyMask;
import com.google.datastore.v1.ReadOptions;
import com.google.datastore.v1.TransactionOptions;
import com.google.protobuf.ByteString;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.spi.Call;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Backoff;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tests expected versions by reading them. A native transaction, if there is one, keeps them as
 * they are until it is committed or closed. Not thread-safe.
 */
final class Checks implements AutoCloseable {
  private static final PropertyMask KEY_ONLY =
      PropertyMask.newBuilder().addPaths(Query.KEY).build();

  private final Rpc rpc;
  private final Call call;
  private ReadOptions options = ReadOptions.getDefaultInstance();

  Checks(Rpc rpc, Call call) {
    this.rpc = rpc;
    this.call = call;
  }

  /** Has the reads run in a transaction, which the first of them begins if the server allows. */
  void begin(TransactionOptions mode) throws RpcFailure {
    options =
        rpc.server(call).beginsInLookup()
            ? ReadOptions.newBuilder().setNewTransaction(mode).build()
            : in(rpc.begin(mode, call));
  }

  /** Those of the mutations whose expected versions do not hold. */
  List<Mutation> stale(List<Mutation> conditional) throws RpcFailure {
    Map<Key, Long> versions = new HashMap<>();
    Backoff backoff = new Backoff(call);
    for (List<Key> keys = conditional.stream().map(Mutation::key).toList(); !keys.isEmpty(); ) {
      LookupResponse reply = maskedLookup(keys).orElse(null);
      if (reply == null) {
        reply = lookup(LookupRequest.newBuilder(), keys);
      }
      if (lacksVersions(reply)) {
        throw RpcFailure.incompleteReply();
      }
      for (var found : reply.getFoundList()) {
        versions.put(Database.decode(found.getEntity().getKey()), found.getVersion());
      }
      if (reply.getDeferredCount() == keys.size() && !backoff.pause()) {
        throw RpcFailure.unsent();
      }
      keys = reply.getDeferredList().stream().map(Database::decode).toList();
    }
    return conditional.stream().filter(mutation -> !holds(mutation, versions)).toList();
  }

  /**
   * Reads keys without their properties; nothing if the reply lacks their versions. No document
   * promises them, and version 0 would pass as absent.
   */
  Optional<LookupResponse> maskedLookup(List<Key> keys) throws RpcFailure {
    LookupResponse reply = lookup(LookupRequest.newBuilder().setPropertyMask(KEY_ONLY), keys);
    return lacksVersions(reply) ? Optional.empty() : Optional.of(reply);
  }

  private static boolean holds(Mutation mutation, Map<Key, Long> versions) {
    return mutation.expected() == null
        || Stored.number(mutation.expected()) == versions.getOrDefault(mutation.key(), 0L);
  }

  private static boolean lacksVersions(LookupResponse reply) {
    return reply.getFoundList().stream().anyMatch(found -> found.getVersion() <= 0);
  }

  private LookupResponse lookup(LookupRequest.Builder request, List<Key> keys) throws RpcFailure {
    LookupResponse reply = rpc.lookup(request.setReadOptions(options), keys, call);
    if (options.hasNewTransaction()) {
      if (reply.getTransaction().isEmpty()) {
        throw RpcFailure.incompleteReply();
      }
      options = in(reply.getTransaction());
    }
    return reply;
  }

  private static ReadOptions in(ByteString transaction) {
    return ReadOptions.newBuilder().setTransaction(transaction).build();
  }

  /** The transaction that is open, if any. */
  @Nullable ByteString transaction() {
    return options.hasTransaction() ? options.getTransaction() : null;
  }

  /** Notes that the transaction needs no rollback. */
  void committed() {
    options = ReadOptions.getDefaultInstance();
  }

  @Override
  public void close() {
    if (options.hasTransaction()) {
      rpc.rollback(options.getTransaction(), call);
    }
  }
}
