package dev.kindred.benchmarks.dynamodb;

import dev.kindred.benchmarks.orders.OrderBean;
import dev.kindred.spi.support.Parts;
import java.util.List;
import java.util.UUID;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.model.QueryConditional;
import software.amazon.awssdk.enhanced.dynamodb.model.WriteBatch;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ProjectionType;
import software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.Select;

/** The peer: a table of orders behind the Enhanced client, with a connection for every thread. */
public final class EnhancedOrders implements AutoCloseable {
  private static final int BATCH = 25;

  private final DynamoDbClient client;
  private final DynamoDbEnhancedClient enhanced;
  private final DynamoDbTable<OrderBean> table;

  public EnhancedOrders(int port) {
    String name = UUID.randomUUID().toString();
    client = LocalClient.on(port);
    enhanced = DynamoDbEnhancedClient.builder().dynamoDbClient(client).build();
    table = enhanced.table(name, TableSchema.fromBean(OrderBean.class));
    table.createTable(
        request ->
            request.globalSecondaryIndices(
                index ->
                    index
                        .indexName(OrderBean.GSI)
                        .projection(all -> all.projectionType(ProjectionType.ALL))));
    client.waiter().waitUntilTableExists(request -> request.tableName(name));
  }

  /** Writes one batch after another, and sends again what is left unprocessed. */
  public void putAll(List<OrderBean> orders) {
    for (List<OrderBean> left : Parts.of(orders, BATCH)) {
      while (!left.isEmpty()) {
        WriteBatch.Builder<OrderBean> batch =
            WriteBatch.builder(OrderBean.class).mappedTableResource(table);
        left.forEach(batch::addPutItem);
        left =
            enhanced
                .batchWriteItem(request -> request.addWriteBatch(batch.build()))
                .unprocessedPutItemsForTable(table);
      }
    }
  }

  /** Counts the orders of a status in the GSI, and returns the capacity that the server reports. */
  public double unitsToCount(String status, long expected) {
    long count = 0;
    double units = 0;
    for (var page :
        table
            .index(OrderBean.GSI)
            .query(
                request ->
                    request
                        .queryConditional(
                            QueryConditional.keyEqualTo(key -> key.partitionValue(status)))
                        .select(Select.COUNT)
                        .returnConsumedCapacity(ReturnConsumedCapacity.TOTAL))) {
      count += page.count();
      units += page.consumedCapacity().capacityUnits();
    }
    if (count != expected) {
      throw new IllegalStateException("Counted " + count + " of " + expected);
    }
    return units;
  }

  @Override
  public void close() {
    client.close();
  }
}
