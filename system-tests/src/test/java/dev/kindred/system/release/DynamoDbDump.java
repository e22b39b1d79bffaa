package dev.kindred.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.kindred.testing.TestServers;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A table on dynalite in DynamoDB's own JSON: its description, and then an item on each line. */
record DynamoDbDump(String table) implements Dump {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Override
  public List<String> read() throws IOException, InterruptedException {
    JsonObject description = describe();
    description
        .keySet()
        .retainAll(Set.of("AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes"));
    description
        .getAsJsonArray("GlobalSecondaryIndexes")
        .forEach(
            index ->
                index
                    .getAsJsonObject()
                    .keySet()
                    .retainAll(Set.of("IndexName", "KeySchema", "Projection")));
    description.addProperty("BillingMode", "PAY_PER_REQUEST");
    List<String> lines = new ArrayList<>(List.of(description.toString()));
    JsonObject scan = parse("{}");
    do {
      JsonObject page = send("Scan", scan);
      page.getAsJsonArray("Items").forEach(item -> lines.add(item.toString()));
      scan.add("ExclusiveStartKey", page.get("LastEvaluatedKey"));
    } while (!scan.get("ExclusiveStartKey").isJsonNull());
    return lines;
  }

  @Override
  public void write(List<String> lines) throws IOException, InterruptedException {
    send("CreateTable", parse(lines.get(0)));
    while (!describe().get("TableStatus").getAsString().equals("ACTIVE")) {
      Thread.sleep(10);
    }
    for (List<String> batch : Lists.partition(lines.subList(1, lines.size()), 25)) {
      List<String> puts = batch.stream().map("{PutRequest: {Item: %s}}"::formatted).toList();
      send("BatchWriteItem", parse("{RequestItems: {'%s': %s}}".formatted(table, puts)));
    }
  }

  private JsonObject describe() throws IOException, InterruptedException {
    return send("DescribeTable", parse("{}")).getAsJsonObject("Table");
  }

  private JsonObject send(String operation, JsonObject body)
      throws IOException, InterruptedException {
    body.addProperty("TableName", table);
    HttpResponse<String> reply =
        HTTP.send(
            HttpRequest.newBuilder(TestServers.dynalite().endpoint().resolve("/"))
                .header("Content-Type", "application/x-amz-json-1.0")
                .header("X-Amz-Target", "DynamoDB_20120810." + operation)
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(reply.statusCode()).as(reply::body).isEqualTo(200);
    return parse(reply.body());
  }

  private static JsonObject parse(String json) {
    return JsonParser.parseString(json).getAsJsonObject();
  }
}
