package dev.kindred.benchmarks.jobs;

import dev.kindred.benchmarks.dynamodb.LocalClient;
import dev.kindred.spi.support.Parts;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchWriteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/** Amazon's client: a scan page of 1 MB by cursor, then batch writes of 25. */
final class DynamoDbLoop implements Mover {
  private static final int BATCH = 25;
  private static final String SOURCE = "loop-source";
  private static final String TARGET = "loop-target";

  private final DynamoDbClient client;
  private long requests;

  DynamoDbLoop(int port) {
    client = LocalClient.on(port);
    for (String name : List.of(SOURCE, TARGET)) {
      client.createTable(
          table ->
              table
                  .tableName(name)
                  .billingMode(BillingMode.PAY_PER_REQUEST)
                  .keySchema(key -> key.attributeName("id").keyType(KeyType.HASH))
                  .attributeDefinitions(
                      id -> id.attributeName("id").attributeType(ScalarAttributeType.N)));
      client.waiter().waitUntilTableExists(table -> table.tableName(name));
    }
  }

  @Override
  public void fill(int count) {
    write(
        SOURCE,
        LongStream.rangeClosed(1, count)
            .mapToObj(id -> AttributeValue.fromN(Long.toString(id)))
            .map(id -> put(Map.of("id", id, "total", id, "note", AttributeValue.fromS(NOTE))))
            .toList());
  }

  @Override
  public long copy() {
    return loop(ScanRequest.builder().tableName(SOURCE), DynamoDbLoop::put);
  }

  @Override
  public long delete() {
    return loop(
        ScanRequest.builder().tableName(TARGET).projectionExpression("id"),
        key -> WriteRequest.builder().deleteRequest(delete -> delete.key(key)).build());
  }

  private static WriteRequest put(Map<String, AttributeValue> item) {
    return WriteRequest.builder().putRequest(put -> put.item(item)).build();
  }

  private long loop(
      ScanRequest.Builder scan, Function<Map<String, AttributeValue>, WriteRequest> write) {
    long done = 0;
    for (ScanResponse page : client.scanPaginator(scan.consistentRead(true).build())) {
      requests++;
      write(TARGET, page.items().stream().map(write).toList());
      done += page.count();
    }
    return done;
  }

  private void write(String table, List<WriteRequest> writes) {
    for (List<WriteRequest> batch : Parts.of(writes, BATCH)) {
      Map<String, List<WriteRequest>> left = Map.of(table, batch);
      while (!left.isEmpty()) {
        requests++;
        left =
            client
                .batchWriteItem(BatchWriteItemRequest.builder().requestItems(left).build())
                .unprocessedItems();
      }
    }
  }

  @Override
  public long requests() {
    return requests;
  }

  @Override
  public void close() {
    client.close();
  }
}
