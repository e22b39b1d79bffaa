package dev.kindred.testing;

import static dev.kindred.testing.JsonClient.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test repeats a request until the server has misbehaved in the way that it should. */
@Timeout(120)
class StrictDynaliteTest {
  // doc:start strict-server
  @RegisterExtension static final TestServer SERVER = TestServers.dynalite().strict();
  // doc:end

  private final JsonClient client = new JsonClient(SERVER.endpoint());
  private final String table = UUID.randomUUID().toString();

  @BeforeEach
  void createTable() throws Exception {
    client.createTable(table);
  }

  @Test
  void aStrictServerIsSharedLikeItsPlainOne() {
    assertThat(SERVER.strict()).isSameAs(SERVER).isSameAs(TestServers.dynalite().strict());
    assertThat(TestServers.dynalite().unshared().strict()).isNotSameAs(SERVER);
    assertThatThrownBy(TestServers.redis()::strict).hasMessageContaining("no strict mode");
  }

  @Test
  void transactionsThatCheckOneItemCancelEachOtherAndKeepWritesOut() throws Exception {
    String check =
        "{TransactItems: [{ConditionCheck: {TableName: '%s', Key: %s, ConditionExpression: 'attribute_not_exists(n)'}}]}"
            .formatted(table, key("a"));
    List<Callable<JsonNode>> calls =
        new ArrayList<>(Collections.nCopies(4, () -> client.dynamo("TransactWriteItems", check)));
    calls.add(() -> put("a", ""));
    Set<String> seen = new HashSet<>();
    ExecutorService threads = Threads.newPool();
    while (!seen.containsAll(List.of("", "TransactionConflict", "TransactionConflictException"))) {
      for (Future<JsonNode> reply : threads.invokeAll(calls)) {
        seen.add(error(reply.get()));
        seen.addAll(reply.get().findValuesAsText("Code"));
      }
    }
    threads.shutdown();
  }

  @Test
  void aHotPartitionKeyIsThrottledAndLeavesItsPartOfABatchUnprocessed() throws Exception {
    String large = ", t: {S: '" + "x".repeat(390_000) + "'}";
    String batch =
        "{RequestItems: {'%s': [{PutRequest: {Item: %s}}, {PutRequest: {Item: %s}}]}}"
            .formatted(table, key("hot"), key("cold"));
    JsonNode unprocessed;
    do {
      JsonNode refusal;
      do {
        refusal = put("hot", large);
      } while (!refusal.has("throttlingReasons"));
      assertThat(refusal.at("/throttlingReasons/0/reason").asText())
          .isEqualTo("TableWriteKeyRangeThroughputExceeded");
      unprocessed = client.dynamo("BatchWriteItem", batch).at("/UnprocessedItems/" + table);
    } while (unprocessed.isEmpty());
    assertThat(unprocessed.toString()).contains("hot").doesNotContain("cold");
  }

  @Test
  void someRequestsFailAndSomeAreDeliveredTwice() throws Exception {
    Set<String> errors = new HashSet<>();
    for (int i = 0; i < 200; i++) {
      errors.add(
          error(
              client.dynamo(
                  "PutItem",
                  "{TableName: '%s', Item: %s, ConditionExpression: 'attribute_not_exists(pk)'}"
                      .formatted(table, key("k" + i)))));
    }
    assertThat(errors).contains("", "ConditionalCheckFailedException");
    while (!errors.contains("InternalServerError")) {
      errors.add(
          error(client.dynamo("GetItem", "{TableName: '" + table + "', Key: " + key("a") + "}")));
    }
  }

  @Test
  void aGlobalIndexLagsAndThenCatchesUp() throws Exception {
    client.dynamo(
        "UpdateTable",
        """
        {TableName: '%s', AttributeDefinitions: [{AttributeName: 'g', AttributeType: 'S'}],
         GlobalSecondaryIndexUpdates: [{Create: {IndexName: 'byG', Projection: {ProjectionType: 'ALL'},
           KeySchema: [{AttributeName: 'g', KeyType: 'HASH'}]}}]}
        """
            .formatted(table));
    int value = 0;
    do {
      put("k" + ++value, ", g: {S: 'v" + value + "'}");
    } while (indexed(value) != 0);
    while (indexed(value) != 1) {
      Thread.sleep(20);
    }
  }

  private int indexed(int value) throws Exception {
    return client
        .dynamo(
            "Query",
            "{TableName: '%s', IndexName: 'byG', KeyConditionExpression: 'g = :g', ExpressionAttributeValues: {':g': {S: 'v%d'}}}"
                .formatted(table, value))
        .path("Count")
        .asInt(-1);
  }

  private JsonNode put(String key, String more) throws Exception {
    return client.dynamo(
        "PutItem",
        "{TableName: '%s', Item: {pk: {S: '%s'}, sk: {S: '-'}%s}}".formatted(table, key, more));
  }

  private static String key(String partition) {
    return "{pk: {S: '" + partition + "'}, sk: {S: '-'}}";
  }
}
