package dev.kindred.benchmarks.jobs;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.DatastoreGrpc;
import com.google.datastore.v1.Entity;
import com.google.datastore.v1.Key;
import com.google.datastore.v1.Mutation;
import com.google.datastore.v1.Query;
import com.google.datastore.v1.QueryResultBatch;
import com.google.datastore.v1.RunQueryRequest;
import com.google.datastore.v1.Value;
import com.google.protobuf.Int32Value;
import dev.kindred.spi.support.Parts;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Google's gRPC client: a page of 500 by cursor, then one commit of it. */
final class DatastoreLoop implements Mover {
  private static final int BATCH = 500;
  private static final String SOURCE = "loop-source";
  private static final String TARGET = "loop-target";

  private final ManagedChannel channel;
  private final DatastoreGrpc.DatastoreBlockingStub client;
  private long requests;

  DatastoreLoop(int port) {
    channel = ManagedChannelBuilder.forAddress("127.0.0.1", port).usePlaintext().build();
    client = DatastoreGrpc.newBlockingStub(channel);
  }

  @Override
  public void fill(int count) {

    List<Mutation> all = new ArrayList<>();
    for (long id = 1; id <= count; id++) {
      Key.Builder key = Key.newBuilder();
      key.getPartitionIdBuilder().setProjectId(SOURCE);
      key.addPathBuilder().setKind("Order").setId(id);
      all.add(put(key.build()));
    }
    Parts.of(all, BATCH).forEach(batch -> commit(SOURCE, batch));
  }

  private static Mutation put(Key key) {
    Entity.Builder order =
        Entity.newBuilder()
            .setKey(key)
            .putProperties(
                "total", Value.newBuilder().setIntegerValue(key.getPath(0).getId()).build())
            .putProperties(
                "note",
                Value.newBuilder().setStringValue(NOTE).setExcludeFromIndexes(true).build());
    return Mutation.newBuilder().setUpsert(order).build();
  }

  @Override
  public long copy() {
    return loop(
        SOURCE,
        Query.newBuilder(),
        order -> {
          Entity.Builder copy = order.toBuilder();
          copy.getKeyBuilder().getPartitionIdBuilder().setProjectId(TARGET);
          return Mutation.newBuilder().setUpsert(copy).build();
        });
  }

  @Override
  public long delete() {
    Query.Builder keysOnly = Query.newBuilder();
    keysOnly.addProjectionBuilder().getPropertyBuilder().setName("__key__");
    return loop(TARGET, keysOnly, order -> Mutation.newBuilder().setDelete(order.getKey()).build());
  }

  private long loop(String project, Query.Builder query, Function<Entity, Mutation> mutation) {
    query.setLimit(Int32Value.of(BATCH)).addKindBuilder().setName("Order");
    for (long done = 0; ; ) {
      requests++;
      QueryResultBatch page =
          client
              .runQuery(RunQueryRequest.newBuilder().setProjectId(project).setQuery(query).build())
              .getBatch();
      if (page.getEntityResultsCount() == 0) {
        return done;
      }
      commit(
          TARGET,
          page.getEntityResultsList().stream()
              .map(row -> mutation.apply(row.getEntity()))
              .toList());
      done += page.getEntityResultsCount();
      query.setStartCursor(page.getEndCursor());
    }
  }

  private void commit(String project, List<Mutation> mutations) {
    requests++;
    client.commit(
        CommitRequest.newBuilder()
            .setProjectId(project)
            .setMode(CommitRequest.Mode.NON_TRANSACTIONAL)
            .addAllMutations(mutations)
            .build());
  }

  @Override
  public long requests() {
    return requests;
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
