package dev.kindred.benchmarks.application;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.kindred.testing.Reply;
import dev.kindred.testing.Request;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;

/**
 * DynamoDB's units for a table whose GSIs project every attribute. A write costs as much as five
 * reads. dynalite's own figures leave out indexes and transactions, so this asks it for the items
 * that each request touches.
 */
final class DynamoDbMeter extends Meter {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI dynalite;
  private final String table;
  private final JsonNode description;

  DynamoDbMeter(URI dynalite, String table) throws IOException, InterruptedException {
    super(5);
    this.dynalite = dynalite;
    this.table = table;
    description = ask("DescribeTable", JSON.createObjectNode()).path("Table");
  }

  @Override
  public Reply apply(Request request, Upstream server) throws IOException, InterruptedException {
    ObjectNode body = (ObjectNode) JSON.readTree(request.body());
    JsonNode batch = body.path("RequestItems").path(table);
    List<JsonNode> written = new ArrayList<>();
    switch (request.operation()) {
      case "GetItem" -> read(size(stored(body)), body);
      case "BatchGetItem" -> {
        for (JsonNode key : batch.path("Keys")) {
          read(size(stored(JSON.createObjectNode().set("Key", key))), batch);
        }
      }
      case "Query" -> read(queried(body), body);
      case "PutItem", "UpdateItem", "DeleteItem" -> written.add(body);
      case "BatchWriteItem" -> batch.forEach(write -> write.forEach(written::add));
      case "TransactWriteItems" ->
          body.path("TransactItems").forEach(write -> write.forEach(written::add));
      default -> throw new IllegalStateException("No price is known for " + request);
    }
    List<JsonNode> before = new ArrayList<>();
    for (JsonNode write : written) {
      before.add(stored(write));
    }
    Reply reply = server.send(request.body());
    for (int i = 0; i < written.size(); i++) {
      write(before.get(i), stored(written.get(i)), request.is("TransactWriteItems") ? 2 : 1);
    }
    return reply;
  }

  private void read(long bytes, JsonNode request) {
    reads.add(units(bytes, 4096) * (request.path("ConsistentRead").asBoolean() ? 1 : 0.5));
  }

  /**
   * An item that moves in a GSI is deleted and put there. A failed write costs only in the table.
   */
  private void write(JsonNode before, JsonNode after, int factor) {
    double larger = units(Math.max(size(before), size(after)), 1024);
    writes.add(factor * larger);
    for (JsonNode index : description.path("GlobalSecondaryIndexes")) {
      JsonNode from = key(before, index);
      JsonNode to = key(after, index);
      if (!from.equals(to)) {
        writes.add(
            (from.size() < 2 ? 0 : units(size(before), 1024))
                + (to.size() < 2 ? 0 : units(size(after), 1024)));
      } else if (to.size() == 2 && !before.equals(after)) {
        writes.add(larger);
      }
    }
  }

  private static double units(long bytes, int unit) {
    return Math.max(1, Math.ceil((double) bytes / unit));
  }

  /** A query is billed for whole items, whatever it returns of them. */
  private long queried(ObjectNode query) throws IOException, InterruptedException {
    query.remove(List.of("Select", "ProjectionExpression", "FilterExpression"));
    Set<String> used =
        Set.copyOf(List.of(query.path("KeyConditionExpression").asText().split("[^#:\\w]+")));
    for (String placeholders : List.of("ExpressionAttributeNames", "ExpressionAttributeValues")) {
      if (query.path(placeholders) instanceof ObjectNode given && given.retain(used).isEmpty()) {
        query.remove(placeholders);
      }
    }
    return ask("Query", query).path("Items").valueStream().mapToLong(DynamoDbMeter::size).sum();
  }

  /** The item that is now under the key or item of a request. */
  private JsonNode stored(JsonNode request) throws IOException, InterruptedException {
    JsonNode key = key(request.path(request.has("Key") ? "Key" : "Item"), description);
    return ask("GetItem", JSON.createObjectNode().set("Key", key)).path("Item");
  }

  /** Those key attributes of a table or index that an item has. */
  private static JsonNode key(JsonNode item, JsonNode keyed) {
    ObjectNode key = JSON.createObjectNode();
    keyed.path("KeySchema").findValuesAsText("AttributeName").stream()
        .filter(item::has)
        .forEach(name -> key.set(name, item.get(name)));
    return key;
  }

  private static long size(JsonNode item) {
    return item.propertyStream()
        .mapToLong(each -> each.getKey().getBytes(UTF_8).length + valueSize(each.getValue()))
        .sum();
  }

  private static long valueSize(JsonNode typed) {
    String type = typed.fieldNames().next();
    JsonNode value = typed.path(type);
    return switch (type) {
      case "S" -> value.asText().getBytes(UTF_8).length;
      case "N" -> (value.asText().length() + 1L) / 2 + 1;
      case "B" -> Base64.getDecoder().decode(value.asText()).length;
      case "SS" ->
          value.valueStream().mapToLong(text -> text.asText().getBytes(UTF_8).length).sum();
      case "L" -> 3 + value.size() + value.valueStream().mapToLong(DynamoDbMeter::valueSize).sum();
      case "M" -> 3 + value.size() + size(value);
      default -> 1;
    };
  }

  private JsonNode ask(String operation, ObjectNode body) throws IOException, InterruptedException {
    HttpResponse<String> reply =
        http.send(
            HttpRequest.newBuilder(dynalite)
                .header("X-Amz-Target", "DynamoDB_20120810." + operation)
                .POST(HttpRequest.BodyPublishers.ofString(body.put("TableName", table).toString()))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    if (reply.statusCode() != 200) {
      throw new IllegalStateException(operation + " failed: " + reply.body());
    }
    return JSON.readTree(reply.body());
  }
}
