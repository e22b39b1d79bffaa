package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.DatastoreGrpc;
import com.google.datastore.v1.DatastoreGrpc.DatastoreBlockingStub;
import com.google.datastore.v1.Entity;
import com.google.datastore.v1.EntityResult;
import com.google.datastore.v1.QueryResultBatch;
import com.google.datastore.v1.RunQueryRequest;
import com.google.protobuf.util.JsonFormat;
import dev.kindred.testing.TestServers;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A project on the Datastore emulator, as one entity message on each line. */
record DatastoreDump(String project) implements Dump {
  private static final String ANY_PROJECT = "sample-project";

  @Override
  public List<String> read() throws IOException {
    List<String> lines = new ArrayList<>();
    ManagedChannel channel = connect();
    try {
      DatastoreBlockingStub server = DatastoreGrpc.newBlockingStub(channel);
      for (Entity namespace : all(server, "", "__namespace__")) {
        for (Entity kind : all(server, name(namespace), "__kind__")) {
          for (Entity entity : all(server, name(namespace), name(kind))) {
            lines.add(
                JsonFormat.printer()
                    .omittingInsignificantWhitespace()
                    .print(entity)
                    .replace(project, ANY_PROJECT));
          }
        }
      }
    } finally {
      channel.shutdown();
    }
    return lines;
  }

  @Override
  public void write(List<String> lines) throws IOException {
    ManagedChannel channel = connect();
    try {
      for (List<String> batch : Lists.partition(lines, 500)) {
        CommitRequest.Builder commit =
            CommitRequest.newBuilder()
                .setProjectId(project)
                .setMode(CommitRequest.Mode.NON_TRANSACTIONAL);
        for (String line : batch) {
          JsonFormat.parser()
              .merge(
                  line.replace(ANY_PROJECT, project),
                  commit.addMutationsBuilder().getInsertBuilder());
        }
        assertThat(
                DatastoreGrpc.newBlockingStub(channel)
                    .commit(commit.build())
                    .getMutationResultsList())
            .hasSameSizeAs(batch);
      }
    } finally {
      channel.shutdown();
    }
  }

  private List<Entity> all(DatastoreBlockingStub server, String namespace, String kind) {
    RunQueryRequest.Builder request = RunQueryRequest.newBuilder().setProjectId(project);
    request.getPartitionIdBuilder().setNamespaceId(namespace);
    request.getQueryBuilder().addKindBuilder().setName(kind);
    List<Entity> found = new ArrayList<>();
    QueryResultBatch batch;
    do {
      batch = server.runQuery(request.build()).getBatch();
      batch.getEntityResultsList().stream().map(EntityResult::getEntity).forEach(found::add);
      request.getQueryBuilder().setStartCursor(batch.getEndCursor());
    } while (batch.getMoreResults() == QueryResultBatch.MoreResultsType.NOT_FINISHED);
    return found;
  }

  private static String name(Entity metadata) {
    return metadata.getKey().getPath(0).getName();
  }

  private static ManagedChannel connect() {
    return ManagedChannelBuilder.forTarget("dns:///" + TestServers.datastore().hostAndPort())
        .usePlaintext()
        .proxyDetector(address -> null)
        .build();
  }
}
