package dev.kindred.cli;

import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServers;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.enhanced.dynamodb.AttributeConverterProvider;
import software.amazon.awssdk.enhanced.dynamodb.AttributeValueType;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.TableMetadata;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.document.EnhancedDocument;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.StreamViewType;

/** The table of an application that uses the Enhanced client, on moto. */
final class SourceTable implements AutoCloseable {
  final String name = "shop" + UUID.randomUUID().toString().substring(0, 8);
  final FaultProxy proxy = FaultProxy.http(TestServers.moto().endpoint());
  private final DynamoDbClient client =
      DynamoDbClient.builder()
          .endpointOverride(TestServers.moto().endpoint())
          .region(Region.US_EAST_1)
          .defaultsMode(DefaultsMode.LEGACY)
          .credentialsProvider(
              StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test")))
          .build();
  private final DynamoDbTable<EnhancedDocument> table =
      DynamoDbEnhancedClient.builder()
          .dynamoDbClient(client)
          .build()
          .table(
              name,
              TableSchema.documentSchemaBuilder()
                  .addIndexPartitionKey(
                      TableMetadata.primaryIndexName(), "pk", AttributeValueType.S)
                  .addIndexSortKey(TableMetadata.primaryIndexName(), "sk", AttributeValueType.S)
                  .addIndexPartitionKey("byStatus", "status", AttributeValueType.S)
                  .addIndexSortKey("byStatus", "total", AttributeValueType.N)
                  .attributeConverterProviders(AttributeConverterProvider.defaultProvider())
                  .build());

  SourceTable() {
    table.createTable();
  }

  void turnStreamOn() {
    client.updateTable(
        update ->
            update
                .tableName(name)
                .streamSpecification(
                    stream -> stream.streamEnabled(true).streamViewType(StreamViewType.KEYS_ONLY)));
  }

  /** The table's URL, through the proxy. */
  String url() {
    return "dynamodb://" + name + "?endpoint=" + proxy.hostAndPort();
  }

  /** Writes an order with some more members of JSON. */
  void put(int id, String members) {
    table.putItem(order(id, "," + members));
  }

  void delete(int id) {
    table.deleteItem(order(id, ""));
  }

  private static EnhancedDocument order(int id, String members) {
    return EnhancedDocument.fromJson(
        "{\"pk\": \"CUSTOMER#c%d\", \"sk\": \"ORDER#%d\"%s}".formatted(id % 7, id, members));
  }

  /** The total of each order, by its sort key. */
  Map<String, Double> totals() {
    return table.scan().items().stream()
        .collect(
            Collectors.toMap(
                item -> item.getString("sk"), item -> item.getNumber("total").doubleValue()));
  }

  @Override
  public void close() {
    client.deleteTable(delete -> delete.tableName(name));
    client.close();
    proxy.close();
  }
}
