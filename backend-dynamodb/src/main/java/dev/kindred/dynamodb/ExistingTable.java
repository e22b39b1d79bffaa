package dev.kindred.dynamodb;

import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.Usage;
import dev.kindred.spi.Call;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;

/**
 * Reads a table that is not Kindred's, and never writes to it. Items and keys are trees of maps,
 * lists, strings and booleans in the shape of DynamoDB's JSON. For tools. Thread-safe.
 */
public final class ExistingTable implements AutoCloseable {
  /**
   * What DynamoDB tells of a table.
   *
   * @param id tells it from another table of the same name
   * @param key the names of the partition key and of any sort key
   * @param indexKeys the same for each secondary index
   * @param items about how many it had some hours ago
   * @param stream the ARN of its stream, if that is on
   */
  public record Description(
      String name,
      String id,
      List<String> key,
      List<List<String>> indexKeys,
      long items,
      @Nullable String stream) {
    /** Whether the table has the keys of a Kindred store. */
    public boolean isKindreds() {
      return key.equals(List.of(Item.PARTITION, Item.SORT));
    }
  }

  /** Items of a scan, and the key to go on after, or null at the end. */
  public record Page(List<Map<String, ?>> items, @Nullable Map<String, ?> next) {}

  private final StoreUrl url;
  private final TableName table;
  private final DynamoDbClient client;
  private final Sender sender;
  private final Usage usage;

  /**
   * The table of a URL such as {@code dynamodb://TABLE?region=R}. Its requests count in the usage.
   */
  public ExistingTable(String url, Usage usage) {
    this.url = StoreUrl.parse(url).allowOnly("region", "endpoint");
    this.table = new TableName(this.url.location());
    this.client = Clients.open(this.url, table);
    this.sender = new Sender(client, false, table.text());
    this.usage = usage;
  }

  private Call call() {
    return Call.within(StoreOptions.defaults().timeout(), usage);
  }

  public Description describe() {
    TableDescription found;
    try {
      found =
          sender.retrying(
              call(),
              (db, settings) ->
                  db.describeTable(
                          request ->
                              request.tableName(table.text()).overrideConfiguration(settings))
                      .table());
    } catch (StoreException e) {
      throw e.getCause() instanceof ResourceNotFoundException
          ? new InvalidInputException(
              "DynamoDB has no table " + table.text() + " in this region", e)
          : e;
    }
    boolean streams =
        found.streamSpecification() != null
            && Boolean.TRUE.equals(found.streamSpecification().streamEnabled());
    return new Description(
        found.tableName(),
        found.tableArn() + " " + found.creationDateTime(),
        names(found.keySchema()),
        Stream.concat(
                found.globalSecondaryIndexes().stream().map(index -> names(index.keySchema())),
                found.localSecondaryIndexes().stream().map(index -> names(index.keySchema())))
            .toList(),
        Objects.requireNonNullElse(found.itemCount(), 0L),
        streams ? found.latestStreamArn() : null);
  }

  private static List<String> names(List<KeySchemaElement> key) {
    return key.stream()
        .sorted(Comparator.comparing(part -> part.keyType() != KeyType.HASH))
        .map(KeySchemaElement::attributeName)
        .toList();
  }

  /** Strongly reads up to so many items of one segment, after a key or from its start. */
  public Page scan(int segment, int segments, @Nullable Map<?, ?> after, int limit) {
    ScanResponse page =
        sender.retrying(
            call(),
            (db, settings) ->
                db.scan(
                    request ->
                        request
                            .tableName(table.text())
                            .segment(segment)
                            .totalSegments(segments)
                            .exclusiveStartKey(after == null ? null : ItemTrees.key(after))
                            .limit(limit)
                            .consistentRead(true)
                            .overrideConfiguration(settings)));
    return new Page(
        page.items().stream().<Map<String, ?>>map(ItemTrees::of).toList(),
        page.lastEvaluatedKey().isEmpty() ? null : ItemTrees.of(page.lastEvaluatedKey()));
  }

  /** Strongly reads those items of some distinct keys that exist, in any order. */
  public List<Map<String, ?>> get(List<? extends Map<?, ?>> keys) {
    List<Map<String, ?>> items = new ArrayList<>();
    for (var part : Parts.of(keys.stream().map(ItemTrees::key).toList(), Table.BATCH_GET)) {
      Call call = call();
      Backoff backoff = new Backoff(call);
      var left =
          Map.of(table.text(), KeysAndAttributes.builder().keys(part).consistentRead(true).build());
      while (!left.isEmpty()) {
        var asked = left;
        BatchGetItemResponse answer =
            sender.retrying(
                call,
                (db, settings) ->
                    db.batchGetItem(
                        request -> request.requestItems(asked).overrideConfiguration(settings)));
        answer
            .responses()
            .values()
            .forEach(found -> found.forEach(item -> items.add(ItemTrees.of(item))));
        left = answer.unprocessedKeys();
        if (!left.isEmpty()) {
          backoff.pauseAfter(null);
        }
      }
    }
    return items;
  }

  /** Opens the stream of a {@link Description}. Close it after use. */
  public TableStream stream(String arn) {
    return new TableStream(Clients.openStreams(url, table), arn, sender, this::call);
  }

  @Override
  public void close() {
    sender.close();
    client.close();
  }
}
