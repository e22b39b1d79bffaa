package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.util.JsonFormat;
import com.google.spanner.admin.database.v1.CreateDatabaseRequest;
import com.google.spanner.admin.database.v1.DatabaseAdminGrpc;
import com.google.spanner.admin.database.v1.GetDatabaseDdlRequest;
import com.google.spanner.admin.instance.v1.CreateInstanceRequest;
import com.google.spanner.admin.instance.v1.InstanceAdminGrpc;
import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.CreateSessionRequest;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.Mutation;
import com.google.spanner.v1.ResultSet;
import com.google.spanner.v1.SpannerGrpc;
import dev.kindred.testing.TestServers;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A database on the Spanner emulator: its DDL, and then a mutation for each table. */
record SpannerDump(String database) implements Dump {
  private static final String PROJECT = "projects/test-project";
  private static final String INSTANCE = PROJECT + "/instances/test-instance";

  @Override
  public List<String> read() throws IOException {
    List<String> lines = new ArrayList<>();
    ManagedChannel channel = connect();
    try {
      DatabaseAdminGrpc.newBlockingStub(channel)
          .getDatabaseDdl(GetDatabaseDdlRequest.newBuilder().setDatabase(path()).build())
          .getStatementsList()
          .forEach(statement -> lines.add(statement.replace('\n', ' ')));
      for (String table : List.of("Entities", "IndexEntries")) {
        ResultSet rows =
            SpannerGrpc.newBlockingStub(channel)
                .executeSql(
                    ExecuteSqlRequest.newBuilder()
                        .setSession(session(channel))
                        .setSql("SELECT * FROM " + table)
                        .build());
        Mutation.Write.Builder insert =
            Mutation.Write.newBuilder().setTable(table).addAllValues(rows.getRowsList());
        rows.getMetadata()
            .getRowType()
            .getFieldsList()
            .forEach(field -> insert.addColumns(field.getName()));
        if (insert.getValuesCount() > 0) {
          lines.add(JsonFormat.printer().omittingInsignificantWhitespace().print(insert));
        }
      }
    } finally {
      channel.shutdown();
    }
    return lines;
  }

  @Override
  public void write(List<String> lines) throws IOException {
    CreateDatabaseRequest.Builder create =
        CreateDatabaseRequest.newBuilder()
            .setParent(INSTANCE)
            .setCreateStatement("CREATE DATABASE `" + database + "`");
    CommitRequest.Builder commit = CommitRequest.newBuilder();
    commit.getSingleUseTransactionBuilder().getReadWriteBuilder();
    for (String line : lines) {
      if (line.startsWith("CREATE")) {
        create.addExtraStatements(line);
      } else {
        JsonFormat.parser().merge(line, commit.addMutationsBuilder().getInsertBuilder());
      }
    }
    // A version is a commit time, which must not be later than this machine's clock.
    commit
        .getMutationsBuilder(0)
        .getInsertBuilder()
        .getValuesBuilderList()
        .forEach(row -> row.getValuesBuilder(3).setStringValue("spanner.commit_timestamp()"));
    ManagedChannel channel = connect();
    try {
      createInstance(channel);
      assertThat(
              DatabaseAdminGrpc.newBlockingStub(channel).createDatabase(create.build()).getDone())
          .isTrue();
      assertThat(
              SpannerGrpc.newBlockingStub(channel)
                  .commit(commit.setSession(session(channel)).build())
                  .hasCommitTimestamp())
          .isTrue();
    } finally {
      channel.shutdown();
    }
  }

  private static void createInstance(ManagedChannel channel) {
    CreateInstanceRequest.Builder request =
        CreateInstanceRequest.newBuilder().setParent(PROJECT).setInstanceId("test-instance");
    request
        .getInstanceBuilder()
        .setConfig(PROJECT + "/instanceConfigs/emulator-config")
        .setNodeCount(1);
    try {
      assertThat(
              InstanceAdminGrpc.newBlockingStub(channel).createInstance(request.build()).getDone())
          .isTrue();
    } catch (StatusRuntimeException e) {
      assertThat(e.getStatus().getCode()).isEqualTo(Status.Code.ALREADY_EXISTS);
    }
  }

  private String session(ManagedChannel channel) {
    return SpannerGrpc.newBlockingStub(channel)
        .createSession(CreateSessionRequest.newBuilder().setDatabase(path()).build())
        .getName();
  }

  private String path() {
    return INSTANCE + "/databases/" + database;
  }

  private static ManagedChannel connect() {
    return ManagedChannelBuilder.forTarget("dns:///" + TestServers.spanner().hostAndPort())
        .usePlaintext()
        .proxyDetector(address -> null)
        .build();
  }
}
