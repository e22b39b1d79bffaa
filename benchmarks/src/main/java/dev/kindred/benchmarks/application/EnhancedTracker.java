package dev.kindred.benchmarks.application;

import static software.amazon.awssdk.enhanced.dynamodb.AttributeValueType.S;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import dev.kindred.benchmarks.WallClock;
import dev.kindred.spi.support.Parts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.enhanced.dynamodb.AttributeConverterProvider;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.TableMetadata;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.document.EnhancedDocument;
import software.amazon.awssdk.enhanced.dynamodb.model.EnhancedGlobalSecondaryIndex;
import software.amazon.awssdk.enhanced.dynamodb.model.QueryConditional;
import software.amazon.awssdk.enhanced.dynamodb.model.WriteBatch;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.ProjectionType;
import software.amazon.awssdk.services.dynamodb.model.Select;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;
import software.amazon.awssdk.services.dynamodb.model.Update;

/**
 * One table with two GSIs that project every attribute. The Enhanced client reads and writes whole
 * items. Changes are update expressions on the client under it, which take one request.
 */
final class EnhancedTracker implements Tracker {
  static final String TABLE = "enhanced";
  private static final String BY_STATUS = "by-status";
  private static final String BY_ASSIGNEE = "by-assignee";

  /** The sort key of an issue. Those of its comments follow it. */
  private static final String ISSUE = "#";

  private static final int BATCH = 25;

  private final DynamoDbClient client;
  private final DynamoDbEnhancedClient enhanced;
  private final DynamoDbTable<EnhancedDocument> table;

  EnhancedTracker(DynamoDbClient client) {
    this.client = client;
    enhanced = DynamoDbEnhancedClient.builder().dynamoDbClient(client).build();
    table =
        enhanced.table(
            TABLE,
            TableSchema.documentSchemaBuilder()
                .addIndexPartitionKey(TableMetadata.primaryIndexName(), "id", S)
                .addIndexSortKey(TableMetadata.primaryIndexName(), "part", S)
                .addIndexPartitionKey(BY_STATUS, "queue", S)
                .addIndexSortKey(BY_STATUS, "openedAt", S)
                .addIndexPartitionKey(BY_ASSIGNEE, "assignee", S)
                .addIndexSortKey(BY_ASSIGNEE, "openedAt", S)
                .attributeConverterProviders(AttributeConverterProvider.defaultProvider())
                .build());
    table.createTable(request -> request.globalSecondaryIndices(gsi(BY_STATUS), gsi(BY_ASSIGNEE)));
    client.waiter().waitUntilTableExists(request -> request.tableName(TABLE));
  }

  private static EnhancedGlobalSecondaryIndex gsi(String name) {
    return EnhancedGlobalSecondaryIndex.builder()
        .indexName(name)
        .projection(all -> all.projectionType(ProjectionType.ALL))
        .build();
  }

  @Override
  public void open(Issue issue) {
    table.putItem(document(issue));
  }

  /** The batches go side by side, as Kindred's requests do. */
  @Override
  public void importAll(List<Issue> issues) {
    List<List<Issue>> batches = Parts.of(issues, BATCH);
    try {
      WallClock.inParallel(
              batches.size(),
              batch -> write(batches.get(batch).stream().map(EnhancedTracker::document).toList()))
          .run();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(List<EnhancedDocument> documents) {
    for (List<EnhancedDocument> left = documents; !left.isEmpty(); ) {
      var batch = WriteBatch.builder(EnhancedDocument.class).mappedTableResource(table);
      left.forEach(batch::addPutItem);
      left =
          enhanced
              .batchWriteItem(request -> request.addWriteBatch(batch.build()))
              .unprocessedPutItemsForTable(table);
    }
  }

  @Override
  public void edit(String id, String title) {
    update(id, "SET title = :title", "attribute_exists(id)", Map.of(":title", fromS(title)));
  }

  @Override
  public boolean assign(String id, String assignee) {
    try {
      update(
          id,
          "SET assignee = :assignee",
          "issueStatus = :open",
          Map.of(":assignee", fromS(assignee), ":open", fromS(Issue.OPEN)));
      return true;
    } catch (ConditionalCheckFailedException notOpen) {
      return false;
    }
  }

  @Override
  public void comment(String id, String commentId, String text) {
    Update count =
        Update.builder()
            .tableName(TABLE)
            .key(key(id))
            .updateExpression("ADD comments :one")
            .conditionExpression("attribute_exists(id)")
            .expressionAttributeValues(Map.of(":one", fromN("1")))
            .build();
    Map<String, AttributeValue> comment =
        Map.of("id", fromS(id), "part", fromS(commentId), "text", fromS(text));
    client.transactWriteItems(
        request ->
            request.transactItems(
                TransactWriteItem.builder().update(count).build(),
                TransactWriteItem.builder()
                    .put(put -> put.tableName(TABLE).item(comment))
                    .build()));
  }

  @Override
  public Issue view(String id) {
    return issue(
        table.getItem(
            request ->
                request.key(key -> key.partitionValue(id).sortValue(ISSUE)).consistentRead(true)));
  }

  @Override
  public void countView(String id) {
    update(id, "ADD viewCount :one", "attribute_exists(id)", Map.of(":one", fromN("1")));
  }

  @Override
  public Listing list(String project) {
    QueryConditional open =
        QueryConditional.keyEqualTo(key -> key.partitionValue(project + "#" + Issue.OPEN));
    List<EnhancedDocument> page =
        table
            .index(BY_STATUS)
            .query(request -> request.queryConditional(open).scanIndexForward(false).limit(PAGE))
            .iterator()
            .next()
            .items();
    long total =
        table
            .index(BY_STATUS)
            .query(request -> request.queryConditional(open).select(Select.COUNT))
            .stream()
            .mapToLong(counted -> counted.count())
            .sum();
    return new Listing(page.stream().map(EnhancedTracker::issue).toList(), total);
  }

  @Override
  public List<String> comments(String id) {
    return table
        .query(QueryConditional.sortGreaterThan(key -> key.partitionValue(id).sortValue(ISSUE)))
        .items()
        .stream()
        .map(comment -> comment.getString("text"))
        .toList();
  }

  private void update(
      String id, String change, String condition, Map<String, AttributeValue> values) {
    client.updateItem(
        request ->
            request
                .tableName(TABLE)
                .key(key(id))
                .updateExpression(change)
                .conditionExpression(condition)
                .expressionAttributeValues(values));
  }

  private static Map<String, AttributeValue> key(String id) {
    return Map.of("id", fromS(id), "part", fromS(ISSUE));
  }

  private static EnhancedDocument document(Issue issue) {
    return EnhancedDocument.builder()
        .putString("id", issue.id())
        .putString("part", ISSUE)
        .putString("queue", issue.project() + "#" + issue.status())
        .putString("project", issue.project())
        .putString("issueStatus", issue.status())
        .putString("assignee", issue.assignee())
        .putString("openedAt", issue.openedAt().toString())
        .putString("title", issue.title())
        .putString("body", issue.body())
        .putNumber("viewCount", issue.views())
        .putNumber("comments", issue.comments())
        .build();
  }

  private static Issue issue(EnhancedDocument item) {
    return new Issue(
        item.getString("id"),
        item.getString("project"),
        item.getString("issueStatus"),
        item.getString("assignee"),
        Instant.parse(item.getString("openedAt")),
        item.getString("title"),
        item.getString("body"),
        item.getNumber("viewCount").longValue(),
        item.getNumber("comments").longValue());
  }
}
