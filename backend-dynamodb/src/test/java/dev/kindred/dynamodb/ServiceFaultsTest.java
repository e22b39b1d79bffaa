package dev.kindred.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Usage;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultRule;
import dev.kindred.testing.Reply;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.retry.RetryPolicy;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;

/** What DynamoDB does and the test servers never do. */
class ServiceFaultsTest extends ProxiedTable {
  private final Entity first = entity("Strong", 1);
  private final Entity second = entity("Strong", 2);

  private void putBoth() {
    store.transact(tx -> List.of(first, second).forEach(tx::put));
  }

  private static JsonNode json(String text) {
    return JsonNode.parser().parse(text);
  }

  private static Fault cancelled(String reason) {
    return (request, server) ->
        request
            .error("TransactionCanceledException", "Cancelled")
            .withBody(
                "{\"__type\":\"TransactionCanceledException\",\"CancellationReasons\":[{\"Code\":\"None\"},{\"Code\":\""
                    + reason
                    + "\"}]}");
  }

  /** Passes on the start of a batch, and returns up to ten elements as unprocessed. */
  private Fault leavingTen(Function<JsonNode, JsonNode> list, String wrapper, String field) {
    return (request, server) -> {
      List<JsonNode> all =
          list.apply(
                  json(request.text())
                      .field("RequestItems")
                      .orElseThrow()
                      .field(storage.table())
                      .orElseThrow())
              .asArray();
      int split = Math.max((all.size() + 1) / 2, all.size() - 10);
      Function<List<JsonNode>, String> part =
          items -> "{\"" + storage.table() + "\":" + wrapper.replace("*", items.toString()) + "}";
      Reply reply =
          server.send(
              ("{\"RequestItems\":" + part.apply(all.subList(0, split)) + "}").getBytes(UTF_8));
      String responses = json(reply.text()).field("Responses").map(JsonNode::toString).orElse("{}");
      return split == all.size()
          ? reply
          : reply.withBody(
              "{\"Responses\":"
                  + responses
                  + ",\""
                  + field
                  + "\":"
                  + part.apply(all.subList(split, all.size()))
                  + "}");
    };
  }

  @Test
  void everyFormOfThrottlingIsWaitedOut() {
    for (String code :
        List.of(
            "ProvisionedThroughputExceededException",
            "ThrottlingException",
            "RequestLimitExceeded")) {
      List<FaultRule> rules =
          Stream.of("BatchWriteItem", "PutItem", "Query", "BatchGetItem", "TransactWriteItems")
              .map(operation -> proxy.on(operation).once(Fault.error(code, "Slow down")))
              .toList();
      store.put(first);
      putBoth();
      assertThat(store.list(open("Strong"))).containsExactly(first, second);
      assertThat(rules).allMatch(rule -> rule.hits() == 1);
    }
    assertThat(stored(Addresses.ROW)).hasSize(2);
  }

  @Test
  void unprocessedItemsAndKeysAreSentAgain() {
    FaultRule writes =
        proxy.on("BatchWriteItem").always(leavingTen(node -> node, "*", "UnprocessedItems"));
    FaultRule reads =
        proxy
            .on("BatchGetItem")
            .always(
                leavingTen(
                    node -> node.field("Keys").orElseThrow(),
                    "{\"ConsistentRead\":true,\"Keys\":*}",
                    "UnprocessedKeys"));
    for (String kind : List.of("Strong", "Eventual")) {
      List<Entity> entities = entities(kind, 60);
      store.putAll(entities);
      assertThat(store.getAll(keys(entities)).values()).containsExactlyElementsOf(entities);
      assertThat(store.list(open(kind))).isEqualTo(entities);
    }
    assertThat(writes.hits()).isGreaterThan(6);
    assertThat(reads.hits()).isGreaterThan(3);
  }

  @Test
  void evenAFewUnprocessedRowsAreSentAgainOnlyAfterAPause() {
    proxy.on("BatchWriteItem").once(leavingTen(node -> node, "*", "UnprocessedItems"));
    Usage usage = new Usage();
    store.metered(usage).putAll(entities("Strong", 25));
    assertThat(usage.retries()).isOne();
  }

  @Test
  void aBatchReadThatIsCutForItsSizeIsNotTakenForThrottling() {
    List<Entity> large = entities("Strong", 14).stream().map(each -> sized(each, 300_000)).toList();
    store.putAll(large);
    proxy.clearLog();
    Usage usage = new Usage();
    assertThat(store.metered(usage).count(open("Strong"))).isEqualTo(14);
    assertThat(proxy.count("BatchGetItem")).isGreaterThan(1);
    assertThat(usage.retries()).isZero();
  }

  @Test
  void aTimeoutWithStatus400IsRetriedOrLookedInto() {
    proxy.on("PutItem").once(Fault.errorAfterApplying("RequestTimeoutException", "Too slow"));
    proxy.on("GetItem").once(Fault.error("RequestTimeoutException", "Too slow"));
    assertThat(store.get(first.key())).isEmpty();
    store.insert(first);
    assertThat(proxy.count("PutItem")).isOne();
  }

  @Test
  void aWriteThatMeetsATransactionIsSentAgain() {
    FaultRule single =
        proxy
            .on("PutItem")
            .times(2, Fault.error("TransactionConflictException", "In a transaction"));
    store.put(first);
    assertThat(single.hits()).isEqualTo(2);
    for (String reason :
        List.of("TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded")) {
      proxy.on("TransactWriteItems").once(cancelled(reason));
      proxy.on("TransactGetItems").once(cancelled(reason));
      putBoth();
      store.transact(tx -> assertThat(tx.getAll(List.of(first.key(), second.key()))).hasSize(2));
    }
    assertThat(proxy.count("TransactWriteItems")).isEqualTo(6);
    assertThat(proxy.count("TransactGetItems")).isEqualTo(6);
    assertThat(stored(Addresses.ROW)).hasSize(2);
  }

  @Test
  void anInvalidTransactionIsRefusedAndLeavesNothing() {
    proxy.on("TransactWriteItems").always(cancelled("ValidationError"));
    assertThatThrownBy(this::putBoth)
        .isExactlyInstanceOf(StoreException.class)
        .hasCauseInstanceOf(TransactionCanceledException.class);
    assertThat(proxy.count("TransactWriteItems")).isOne();
    assertThat(stored(Addresses.ROW)).isEmpty();
  }

  @Test
  void aTransactionInDoubtIsSettledByItsToken() {
    proxy.on("TransactWriteItems").once(Fault.errorAfterApplying("InternalServerError", "Oops"));
    proxy.on("TransactWriteItems").once(Fault.error("TransactionInProgressException", "Wait"));
    proxy.on("TransactWriteItems").once(cancelled("TransactionConflict"));
    store.transact(tx -> List.of(first, second).forEach(tx::insert));
    assertThat(proxy.count("TransactWriteItems")).isEqualTo(4);
    assertThat(store.list(open("Strong"))).containsExactly(first, second);
  }

  @Test
  void readsTooLargeForOneSnapshotAreValidatedByConditions() {
    putBoth();
    proxy.on("TransactGetItems").always(Fault.error("ValidationException", "Over 4 MB"));
    Mutation check =
        Mutation.check(first.key(), store.getVersioned(first.key()).orElseThrow().version());
    assertThat(
            backend.commit(
                List.of(check, Mutation.check(Key.of("Strong", 3), Version.ABSENT)),
                catalog(),
                call()))
        .isEqualTo(Outcome.applied());
    assertThat(
            backend.commit(
                List.of(check, Mutation.check(second.key(), Version.ABSENT)), catalog(), call()))
        .isEqualTo(Outcome.conflict());
  }

  @Test
  void aPutThatLandedBeforeAServerErrorIsFoundByItsVersion() {
    proxy.on("PutItem").once(Fault.errorAfterApplying("InternalServerError", "Oops"));
    store.insert(first);
    assertThat(proxy.operations()).containsExactly("BatchWriteItem", "PutItem", "GetItem");
  }

  @Test
  void aPutInDoubtKeepsItsRowsUntilTheSweep() {
    proxy.on("PutItem").once(Fault.error("InternalServerError", "Oops"));
    assertThatThrownBy(() -> store.put(first)).isInstanceOf(CommitUnknownException.class);
    assertThat(proxy.count("PutItem")).isOne();
    assertThat(stored(Addresses.ROW)).hasSize(1);
    assertThat(store.list(open("Strong"))).isEmpty();
    assertThat(backend.sweep(catalog(), call())).isOne();
    assertThat(stored(Addresses.ROW)).isEmpty();
    assertThat(store.list(Query.of("Strong"))).isEmpty();
    store.insert(first);
    assertThat(store.list(open("Strong"))).containsExactly(first);
  }

  @Test
  @SuppressWarnings("deprecation")
  void aClientWithAnOldRetryPolicyDoesNotRepeatAPutEither() {
    try (DynamoDbClient client =
            TableStorage.client(proxy.endpoint())
                .overrideConfiguration(
                    options -> options.retryPolicy(RetryPolicy.defaultRetryPolicy()))
                .build();
        Store other = Store.open(DynamoDbBackend.of(client, storage.table()), SCHEMA)) {
      proxy.on("PutItem").once(Fault.dropRequest());
      assertThatThrownBy(() -> other.put(first)).isInstanceOf(CommitUnknownException.class);
      assertThat(proxy.count("PutItem")).isOne();
    }
  }

  @Test
  void aRefusalNamesItsCauseButNoValue() {
    proxy.on("PutItem").once(Fault.error("ValidationException", "Bad value: secret"));
    assertThatThrownBy(() -> store.put(first))
        .hasMessageContaining("ValidationException")
        .hasMessageNotContaining("secret");
    proxy.on("GetItem").once(Fault.error("AccessDeniedException", "Not allowed: dynamodb:GetItem"));
    assertThatThrownBy(() -> store.get(first.key()))
        .isExactlyInstanceOf(StoreException.class)
        .hasMessageContaining("dynamodb:GetItem");
  }

  @Test
  void emptyPagesDoNotEndAQuery() {
    Set<String> answered = ConcurrentHashMap.newKeySet();
    proxy
        .on("Query")
        .always(
            (request, server) -> {
              JsonNode query = json(request.text());
              Optional<JsonNode> start = query.field("ExclusiveStartKey");
              if (start.isPresent() && answered.add(start.get().toString())) {
                return request.success(
                    ("{\"Items\":[],\"LastEvaluatedKey\":" + start.get() + "}").getBytes(UTF_8));
              }
              return server.send(
                  request.text().replaceFirst("\"Limit\":\\d+", "\"Limit\":2").getBytes(UTF_8));
            });
    for (String kind : List.of("Strong", "Eventual")) {
      store.putAll(entities(kind, 20));
      assertThat(store.list(open(kind))).isEqualTo(entities(kind, 20));
      assertThat(store.list(Query.of(kind))).isEqualTo(entities(kind, 20));
    }
    assertThat(answered).hasSizeGreaterThan(18);
  }

  @Test
  void aLaggingGsiGivesEarlierVersionsOrNothingButNeverAMismatch() {
    Entity small = entity("Eventual", 1);
    Entity closed = sized(entity("Eventual", 2), 500_000);
    Entity deleted = sized(entity("Eventual", 3), 500_000);
    Entity edited = sized(entity("Eventual", 4), 500_000);
    store.putAll(List.of(small, closed, deleted, edited));
    AtomicReference<Reply> frozen = new AtomicReference<>();
    proxy
        .on("Query")
        .always(
            (request, server) -> {
              frozen.compareAndSet(null, server.send(request.body()));
              return frozen.get();
            });
    assertThat(store.list(open("Eventual"))).hasSize(4);

    store.putAll(
        List.of(
            with(small, "status", "closed"),
            with(closed, "status", "closed"),
            with(edited, "note", "new")));
    store.delete(deleted.key());
    assertThat(stored(Addresses.CHUNK)).hasSize(4);
    List<Versioned<Entity>> lagging = store.streamVersioned(open("Eventual")).toList();
    assertThat(lagging)
        .extracting(Versioned::value)
        .containsExactly(small, with(edited, "note", "new"));
    assertThatThrownBy(() -> store.putIfUnchanged(small, lagging.get(0).version()))
        .isInstanceOf(ConflictException.class);
  }

  @Test
  void unprocessedKeysOfAGetAreAskedForOnlyAfterAPause() {
    store.putAll(entities("Eventual", 25));
    proxy
        .on("BatchGetItem")
        .once(
            leavingTen(
                node -> node.field("Keys").orElseThrow(),
                "{\"ConsistentRead\":true,\"Keys\":*}",
                "UnprocessedKeys"));
    Usage usage = new Usage();
    assertThat(store.metered(usage).getAll(keys(entities("Eventual", 25)))).hasSize(25);
    assertThat(usage.retries()).isOne();
  }

  @Test
  void throttlingNamesWhatWasTooBusy() {
    proxy
        .on("DeleteItem")
        .once(
            (request, server) ->
                request
                    .error("ThrottlingException", "Slow down")
                    .withBody(
                        "{\"__type\":\"ThrottlingException\",\"throttlingReasons\":[{\"reason\":\"IndexWriteKeyRangeThroughputExceeded\",\"resource\":\"table/t/index/gsi2\"}]}"));
    assertThat(backend.commit(List.of(Mutation.delete(first.key())), catalog(), call()).cause())
        .hasMessageContainingAll("IndexWriteKeyRangeThroughputExceeded", "gsi2");
  }
}
