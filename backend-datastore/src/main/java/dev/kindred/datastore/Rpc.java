package dev.kindred.datastore;

import com.google.api.gax.rpc.UnaryCallable;
import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.datastore.v1.AggregationQuery;
import com.google.datastore.v1.AggregationQuery.Aggregation;
import com.google.datastore.v1.BeginTransactionRequest;
import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.CommitResponse;
import com.google.datastore.v1.ExplainMetrics;
import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.LookupResponse;
import com.google.datastore.v1.Query;
import com.google.datastore.v1.QueryResultBatch;
import com.google.datastore.v1.QueryResultBatch.MoreResultsType;
import com.google.datastore.v1.ReserveIdsRequest;
import com.google.datastore.v1.RollbackRequest;
import com.google.datastore.v1.RunAggregationQueryRequest;
import com.google.datastore.v1.RunQueryRequest;
import com.google.datastore.v1.TransactionOptions;
import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.support.ReplySizes;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Datastore's methods, for one database. Each checks that the reply is whole, and counts it. */
final class Rpc {
  static final TransactionOptions READ_WRITE =
      TransactionOptions.newBuilder()
          .setReadWrite(TransactionOptions.ReadWrite.getDefaultInstance())
          .build();
  static final TransactionOptions READ_ONLY =
      TransactionOptions.newBuilder()
          .setReadOnly(TransactionOptions.ReadOnly.getDefaultInstance())
          .build();

  private static final Duration ROLLBACK_TIMEOUT = Duration.ofSeconds(10);
  private static final String COUNT = "count";
  private static final int ENTRIES_PER_READ = 1_000;

  private final Connection connection;
  private final Database database;
  private final ReplySizes replySizes;

  /** The time at which all reads are made; null for the present. */
  private final @Nullable Timestamp readTime;

  private volatile @Nullable Server server;

  Rpc(Connection connection, Database database) {
    this(
        connection,
        database,
        new ReplySizes(),
        null,
        connection.isService() ? Server.SERVICE : null);
  }

  private Rpc(
      Connection connection,
      Database database,
      ReplySizes replySizes,
      @Nullable Timestamp readTime,
      @Nullable Server server) {
    this.connection = connection;
    this.database = database;
    this.replySizes = replySizes;
    this.readTime = readTime;
    this.server = server;
  }

  /** These methods, reading the database as it was at a time. */
  Rpc at(Timestamp time) {
    return new Rpc(connection, database, replySizes, time, server);
  }

  Database database() {
    return database;
  }

  ReplySizes replySizes() {
    return replySizes;
  }

  /** What is at the other end. Only one that is not the service is asked, once. */
  Server server(Call call) throws RpcFailure {
    Server known = server;
    if (known == null) {
      known = Departures.identify(this, call);
      server = known;
    }
    return known;
  }

  Lookup entities(List<Key> keys, Call call) throws RpcFailure {
    LookupResponse reply = lookup(keys, call);
    return new Lookup(
        new EntityDecoder(database).found(reply),
        reply.getDeferredList().stream().map(Database::decode).toList());
  }

  LookupResponse lookup(List<Key> keys, Call call) throws RpcFailure {
    return lookup(LookupRequest.newBuilder(), keys, call);
  }

  LookupResponse lookup(LookupRequest.Builder request, List<Key> keys, Call call)
      throws RpcFailure {
    try (var exchange = startLookup(request, keys, call)) {
      return finishLookup(exchange, keys, call);
    }
  }

  /** Sends a lookup, so that another request can go out beside it. */
  Exchange<LookupRequest, LookupResponse> startLookup(
      LookupRequest.Builder request, List<Key> keys, Call call) throws RpcFailure {
    request.setProjectId(database.project()).setDatabaseId(database.id());
    keys.forEach(key -> request.addKeys(database.encode(key)));
    if (readTime != null) {
      request.getReadOptionsBuilder().setReadTime(readTime);
    }
    return start(DatastoreClient::lookupCallable, request.build(), call);
  }

  LookupResponse finishLookup(
      Exchange<LookupRequest, LookupResponse> exchange, List<Key> keys, Call call)
      throws RpcFailure {
    LookupResponse reply = reply(exchange);
    int read = reply.getFoundCount() + reply.getMissingCount();
    call.count(0, read, 0);
    if (read + reply.getDeferredCount() < keys.size()) {
      throw RpcFailure.incompleteReply();
    }
    return reply;
  }

  QueryResultBatch query(String namespace, Query query, Call call) throws RpcFailure {
    RunQueryRequest.Builder request = request(namespace, query);
    if (readTime != null) {
      request.getReadOptionsBuilder().setReadTime(readTime);
    }
    QueryResultBatch batch =
        send(DatastoreClient::runQueryCallable, request.build(), call).getBatch();
    call.count(
        0, query.getProjectionCount() > 0 ? 1 : Math.max(1, batch.getEntityResultsCount()), 0);
    if (batch.getMoreResults() == MoreResultsType.MORE_RESULTS_TYPE_UNSPECIFIED) {
      throw RpcFailure.incompleteReply();
    }
    return batch;
  }

  /** Runs a query, and returns what the server says that it cost, if it does. */
  ExplainMetrics explain(String namespace, Query query, Call call) throws RpcFailure {
    RunQueryRequest.Builder request = request(namespace, query);
    request.getExplainOptionsBuilder().setAnalyze(true);
    return send(DatastoreClient::runQueryCallable, request.build(), call).getExplainMetrics();
  }

  private RunQueryRequest.Builder request(String namespace, Query query) {
    return RunQueryRequest.newBuilder()
        .setProjectId(database.project())
        .setDatabaseId(database.id())
        .setPartitionId(database.partition(namespace))
        .setQuery(query);
  }

  long count(String namespace, Query query, Call call) throws RpcFailure {
    var request =
        RunAggregationQueryRequest.newBuilder()
            .setProjectId(database.project())
            .setDatabaseId(database.id())
            .setPartitionId(database.partition(namespace))
            .setAggregationQuery(
                AggregationQuery.newBuilder()
                    .setNestedQuery(query)
                    .addAggregations(
                        Aggregation.newBuilder()
                            .setAlias(COUNT)
                            .setCount(Aggregation.Count.getDefaultInstance())));
    if (readTime != null) {
      request.getReadOptionsBuilder().setReadTime(readTime);
    }
    var batch =
        send(DatastoreClient::runAggregationQueryCallable, request.build(), call).getBatch();
    if (batch.getAggregationResultsCount() != 1
        || !batch.getAggregationResults(0).containsAggregateProperties(COUNT)) {
      throw RpcFailure.incompleteReply();
    }
    long count =
        batch.getAggregationResults(0).getAggregatePropertiesOrThrow(COUNT).getIntegerValue();
    call.count(0, Math.max(1, (count + ENTRIES_PER_READ - 1) / ENTRIES_PER_READ), 0);
    return count;
  }

  ByteString begin(TransactionOptions options, Call call) throws RpcFailure {
    BeginTransactionRequest request =
        BeginTransactionRequest.newBuilder()
            .setProjectId(database.project())
            .setDatabaseId(database.id())
            .setTransactionOptions(options)
            .build();
    ByteString transaction =
        send(DatastoreClient::beginTransactionCallable, request, call).getTransaction();
    if (transaction.isEmpty()) {
      throw RpcFailure.incompleteReply();
    }
    return transaction;
  }

  /** Commits in the transaction that the request names, or else in one of its own. */
  CommitResponse commit(CommitRequest.Builder request, Call call) throws RpcFailure {
    if (!request.hasTransaction()) {
      request.setSingleUseTransaction(READ_WRITE);
    }
    request
        .setProjectId(database.project())
        .setDatabaseId(database.id())
        .setMode(CommitRequest.Mode.TRANSACTIONAL);
    CommitResponse reply = send(DatastoreClient::commitCallable, request.build(), call);
    if (reply.getMutationResultsCount() != request.getMutationsCount()) {
      throw RpcFailure.incompleteReply();
    }
    call.count(0, 0, request.getMutationsCount());
    return reply;
  }

  /** Frees a transaction's locks. It is sent even when the call has no time left to wait for it. */
  void rollback(ByteString transaction, Call call) {
    RollbackRequest request =
        RollbackRequest.newBuilder()
            .setProjectId(database.project())
            .setDatabaseId(database.id())
            .setTransaction(transaction)
            .build();
    try {
      new Exchange<>(connection, DatastoreClient::rollbackCallable, request, ROLLBACK_TIMEOUT, call)
          .reply();
    } catch (RpcFailure ignored) {
      // The transaction has ended already, or the server ends it after a minute of silence.
    }
  }

  void reserveIds(List<Key> keys, Call call) throws RpcFailure {
    var request =
        ReserveIdsRequest.newBuilder()
            .setProjectId(database.project())
            .setDatabaseId(database.id());
    keys.forEach(key -> request.addKeys(database.encode(key)));
    send(DatastoreClient::reserveIdsCallable, request.build(), call);
  }

  private <Q, R> R send(Function<DatastoreClient, UnaryCallable<Q, R>> method, Q request, Call call)
      throws RpcFailure {
    try (Exchange<Q, R> exchange = start(method, request, call)) {
      return reply(exchange);
    }
  }

  private <Q, R> Exchange<Q, R> start(
      Function<DatastoreClient, UnaryCallable<Q, R>> method, Q request, Call call)
      throws RpcFailure {
    if (Thread.currentThread().isInterrupted()) {
      throw RpcFailure.unsent();
    }
    return new Exchange<>(connection, method, request, call.remaining(), call);
  }

  private <R> R reply(Exchange<?, R> exchange) throws RpcFailure {
    try {
      return exchange.reply();
    } catch (RpcFailure failure) {
      throw readTime == null ? failure : failure.inSnapshot();
    }
  }
}
