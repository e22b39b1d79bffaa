package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.dynamodb.Sender.Request;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.BatchWriteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.DeleteRequest;
import software.amazon.awssdk.services.dynamodb.model.GetItemRequest;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.PutRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.ReturnValue;
import software.amazon.awssdk.services.dynamodb.model.ReturnValuesOnConditionCheckFailure;
import software.amazon.awssdk.services.dynamodb.model.UpdateItemRequest;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/** Reads and writes items by address, and counts what that costs. */
final class Table {
  static final int BATCH_GET = 100;
  static final int BATCH_WRITE = 25;

  static final ReturnValuesOnConditionCheckFailure STORED_ITEM =
      ReturnValuesOnConditionCheckFailure.ALL_OLD;

  /** A smaller reply that leaves keys unread was throttled, not full: 1 MB less an item. */
  private static final long FULL_REPLY = 600_000;

  /**
   * The answer to a batch read.
   *
   * @param found the items, by address
   */
  private record Fetched(Map<Item, Item> found, List<Item> unprocessed) {}

  private final Sender sender;
  private final String name;
  private final Workers workers;
  private final Emulator emulator;

  /** Half units of eventual reads, so that two of those are counted as one. */
  private final AtomicLong halves = new AtomicLong(1);

  Table(DynamoDbClient client, boolean clientRetries, String name, Workers workers) {
    this.sender = new Sender(client, clientRetries, name);
    this.name = name;
    this.workers = workers;
    this.emulator = new Emulator(client);
  }

  String name() {
    return name;
  }

  Sender sender() {
    return sender;
  }

  /** One read of up to {@link #BATCH_GET} distinct addresses. */
  private Fetched fetch(List<Item> addresses, boolean strong, Call call) {
    if (addresses.size() == 1) {
      Item address = addresses.get(0);
      Item item =
          new Item(
              sender
                  .retrying(
                      call,
                      (db, settings) ->
                          db.getItem(
                              GetItemRequest.builder()
                                  .tableName(name)
                                  .key(address.attributes())
                                  .consistentRead(strong)
                                  .overrideConfiguration(settings)
                                  .build()))
                  .item());
      countReads(Capacity.reads(item), strong, call);
      return new Fetched(item.attributes().isEmpty() ? Map.of() : Map.of(address, item), List.of());
    }
    KeysAndAttributes keys =
        KeysAndAttributes.builder()
            .keys(addresses.stream().map(Item::attributes).toList())
            .consistentRead(strong)
            .build();
    BatchGetItemResponse response =
        sender.retrying(
            call,
            (db, settings) ->
                db.batchGetItem(
                    BatchGetItemRequest.builder()
                        .requestItems(Map.of(name, keys))
                        .overrideConfiguration(settings)
                        .build()));
    Map<Item, Item> found = new HashMap<>();
    long units = 0;
    for (var items : response.responses().values()) {
      for (var attributes : items) {
        Item item = new Item(attributes);
        found.put(item.address(), item);
        units += Capacity.reads(item);
      }
    }
    List<Item> unprocessed =
        response.unprocessedKeys().values().stream()
            .flatMap(left -> left.keys().stream())
            .map(Item::new)
            .toList();
    countReads(units + addresses.size() - found.size() - unprocessed.size(), strong, call);
    return new Fetched(found, unprocessed);
  }

  private void countReads(long units, boolean strong, Call call) {
    call.count(0, strong ? units : (halves.getAndAdd(units) % 2 + units) / 2, 0);
  }

  /** Strongly reads the item at each address, or {@link Item#NONE}, in their order. */
  List<Item> getAll(List<Item> addresses, Call call) {
    return getAll(addresses, true, call);
  }

  /** As above. A read that is not strong may lag, and costs half. */
  List<Item> getAll(List<Item> addresses, boolean strong, Call call) {
    Map<Item, Item> found = new ConcurrentHashMap<>();
    inBatches(
        List.copyOf(new LinkedHashSet<>(addresses)),
        BATCH_GET,
        call,
        (batch, backoff) -> {
          Fetched fetched = fetch(batch, strong, call);
          found.putAll(fetched.found);
          if (!fetched.unprocessed.isEmpty()
              && fetched.found.values().stream().mapToLong(Capacity::size).sum() < FULL_REPLY) {
            backoff.pauseAfter(null);
          }
          return fetched.unprocessed;
        });
    return addresses.stream().map(address -> found.getOrDefault(address, Item.NONE)).toList();
  }

  Item get(Item address, Call call) {
    return getAll(List.of(address), call).get(0);
  }

  /** The item that was stored when a condition failed, given the one that the error carries. */
  Item failedItem(Item address, Map<String, AttributeValue> returned, Call call) {
    return emulator.failedItem(new Item(returned), () -> get(address, call));
  }

  /** Strongly reads all the items of a partition. */
  List<Item> partition(String key, Call call) {
    QueryRequest.Builder query = QueryRequest.builder().tableName(name).consistentRead(true);
    new Expression()
        .is(Item.PARTITION, createS(key))
        .addTo(
            query::keyConditionExpression,
            query::expressionAttributeNames,
            query::expressionAttributeValues);
    List<Item> items = new ArrayList<>();
    QueryResponse page;
    do {
      page =
          sender.retrying(
              call, (db, settings) -> db.query(query.overrideConfiguration(settings).build()));
      List<Item> read = page.items().stream().map(Item::new).toList();
      call.count(0, Capacity.reads(read.stream().mapToLong(Capacity::size).sum()), 0);
      items.addAll(read);
      query.exclusiveStartKey(page.lastEvaluatedKey());
    } while (!page.lastEvaluatedKey().isEmpty());
    return items;
  }

  /** Sends up to {@link #BATCH_WRITE} writes once, and returns those left unprocessed. */
  Request<List<WriteRequest>> batchWrite(List<WriteRequest> writes, Call call) {
    return (db, settings) -> {
      List<WriteRequest> unprocessed =
          db
              .batchWriteItem(
                  BatchWriteItemRequest.builder()
                      .requestItems(Map.of(name, writes))
                      .overrideConfiguration(settings)
                      .build())
              .unprocessedItems()
              .values()
              .stream()
              .flatMap(List::stream)
              .toList();
      call.count(0, 0, units(writes) - units(unprocessed));
      return unprocessed;
    };
  }

  private static long units(List<WriteRequest> writes) {
    return writes.stream()
        .map(Table::itemOf)
        .mapToLong(item -> Capacity.replacing(Item.NONE, item))
        .sum();
  }

  static WriteRequest put(Item item) {
    return WriteRequest.builder()
        .putRequest(PutRequest.builder().item(item.attributes()).build())
        .build();
  }

  static WriteRequest delete(Item item) {
    return WriteRequest.builder()
        .deleteRequest(DeleteRequest.builder().key(item.address().attributes()).build())
        .build();
  }

  /** The item of a put, or the address of a delete. */
  static Item itemOf(WriteRequest write) {
    return new Item(
        write.putRequest() != null ? write.putRequest().item() : write.deleteRequest().key());
  }

  /** Stores items that never change, which makes it safe to send them again. */
  void putAll(List<Item> items, Call call) {
    writeAll(items.stream().map(Table::put).toList(), call);
  }

  /** Deletes items whose addresses are never used again. */
  void deleteAll(List<Item> items, Call call) {
    writeAll(items.stream().map(Table::delete).toList(), call);
  }

  private void writeAll(List<WriteRequest> writes, Call call) {
    inBatches(
        writes,
        BATCH_WRITE,
        call,
        (batch, backoff) -> {
          List<WriteRequest> unprocessed = sender.retrying(call, batchWrite(batch, call));
          if (!unprocessed.isEmpty()) {
            backoff.pauseAfter(null);
          }
          return unprocessed;
        });
  }

  /** Sends batches side by side, each until the step leaves nothing of it. */
  private <T> void inBatches(
      List<T> all, int size, Call call, BiFunction<List<T>, Backoff, List<T>> step) {
    workers
        .in(call)
        .forEach(
            Parts.of(all, size),
            batch -> {
              Backoff backoff = new Backoff(call);
              for (List<T> left = batch; !left.isEmpty(); ) {
                left = step.apply(left, backoff);
              }
            });
  }

  /**
   * Makes an update that is safe to repeat, and returns the item that results, or {@link Item#NONE}
   * if the condition does not hold.
   */
  Item update(Item address, Function<Expression, String> text, Call call) {
    Expression expression = new Expression();
    Request<Item> update = updateItem(address, text.apply(expression), expression);
    Item updated =
        sender.retrying(
            call,
            (db, settings) -> {
              try {
                return update.send(db, settings);
              } catch (ConditionalCheckFailedException e) {
                return Item.NONE;
              }
            });
    call.count(0, 0, Capacity.replacing(updated, updated));
    return updated;
  }

  /**
   * Makes every write of an entity that is under way fail its condition, and returns the item as it
   * then is. What that does not own, no later item will.
   */
  Item raiseBarrier(Item address, Call call) {
    return update(
        address,
        update -> "ADD " + update.name(Item.BARRIER) + " " + update.value(createN("1")),
        call);
  }

  /** Updates an item under the expression's condition, and returns the one that results. */
  Request<Item> updateItem(Item address, String text, Expression expression) {
    UpdateItemRequest.Builder update =
        UpdateItemRequest.builder()
            .tableName(name)
            .key(address.attributes())
            .updateExpression(text);
    expression.addTo(
        update::conditionExpression,
        update::expressionAttributeNames,
        update::expressionAttributeValues);
    update.returnValues(ReturnValue.ALL_NEW).returnValuesOnConditionCheckFailure(STORED_ITEM);
    return (db, settings) ->
        new Item(db.updateItem(update.overrideConfiguration(settings).build()).attributes());
  }

  /** Puts an item under a condition, and returns the one that it replaced. */
  Request<Item> putItem(Item item, Expression condition) {
    PutItemRequest.Builder put = PutItemRequest.builder().tableName(name).item(item.attributes());
    condition.addTo(
        put::conditionExpression, put::expressionAttributeNames, put::expressionAttributeValues);
    put.returnValues(ReturnValue.ALL_OLD).returnValuesOnConditionCheckFailure(STORED_ITEM);
    return (db, settings) ->
        new Item(db.putItem(put.overrideConfiguration(settings).build()).attributes());
  }

  /** Deletes an item under a condition, and returns it. */
  Request<Item> deleteItem(Item address, Expression condition) {
    DeleteItemRequest.Builder delete =
        DeleteItemRequest.builder().tableName(name).key(address.attributes());
    condition.addTo(
        delete::conditionExpression,
        delete::expressionAttributeNames,
        delete::expressionAttributeValues);
    delete.returnValues(ReturnValue.ALL_OLD).returnValuesOnConditionCheckFailure(STORED_ITEM);
    return (db, settings) ->
        new Item(db.deleteItem(delete.overrideConfiguration(settings).build()).attributes());
  }
}
