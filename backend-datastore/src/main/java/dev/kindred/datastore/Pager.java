package dev.kindred.datastore;

import com.google.datastore.v1.EntityResult;
import com.google.datastore.v1.Query;
import com.google.datastore.v1.QueryResultBatch;
import com.google.protobuf.Int32Value;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.ReplySizes;
import java.util.List;
import java.util.function.Consumer;

/** Follows one native query through its batches. */
final class Pager {
  static final int LARGEST_BATCH = 1_000;

  private final Rpc rpc;
  private final String namespace;
  private final Query.Builder query;
  private boolean finished;

  Pager(Rpc rpc, String namespace, Query.Builder query) {
    this.rpc = rpc;
    this.namespace = namespace;
    this.query = query;
  }

  boolean finished() {
    return finished;
  }

  /** Up to so many results; fewer, or none, whenever the server likes. */
  List<EntityResult> next(int limit, Call call) throws RpcFailure {
    QueryResultBatch batch = fetch(limit, call);
    finished =
        switch (batch.getMoreResults()) {
          case NO_MORE_RESULTS -> true;
          case MORE_RESULTS_AFTER_LIMIT ->
              batch.getEntityResultsCount() < query.getLimit().getValue();
          default -> false;
        };
    if (!batch.getEndCursor().isEmpty()) {
      query.setStartCursor(batch.getEndCursor());
    } else if (!finished && batch.getEntityResultsCount() > 0) {
      throw RpcFailure.incompleteReply();
    }
    return batch.getEntityResultsList();
  }

  /** Asks for fewer entities than wanted if they are large. */
  private QueryResultBatch fetch(int wanted, Call call) throws RpcFailure {
    if (query.getProjectionCount() > 0) {
      return rpc.query(namespace, query.setLimit(Int32Value.of(wanted)).build(), call);
    }
    String kind = query.getKind(0).getName();
    ReplySizes sizes = rpc.replySizes();
    while (true) {
      int limit = sizes.limit(kind, wanted);
      try {
        QueryResultBatch batch =
            rpc.query(namespace, query.setLimit(Int32Value.of(limit)).build(), call);
        sizes.received(kind, batch.getEntityResultsCount(), batch.getSerializedSize());
        return batch;
      } catch (RpcFailure failure) {
        if (limit == 1 || !failure.isOversized()) {
          throw failure;
        }
        sizes.overflowed(kind, limit);
      }
    }
  }

  /** Passes on the first so many results. A request that fails is retried on its own. */
  void forEach(long most, Call call, Consumer<com.google.datastore.v1.Entity> action) {
    for (long left = most; left > 0 && !finished; ) {
      int limit = (int) Math.min(left, LARGEST_BATCH);
      List<EntityResult> results = RpcFailure.retrying(call, () -> next(limit, call));
      results.forEach(result -> action.accept(result.getEntity()));
      left -= results.size();
    }
  }
}
