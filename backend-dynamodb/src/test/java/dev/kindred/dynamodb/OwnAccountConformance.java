package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.StoreUrl;
import java.time.Duration;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/**
 * The suite on DynamoDB itself, with the caller's credentials and at the caller's cost. The build
 * never runs it, as its name does not end in Test. It touches only the tables that it creates.
 */
class OwnAccountConformance extends Conformance {
  @Override
  protected Storage newStorage() {
    String region = System.getProperty("dynamodb.region");
    assertThat(region).as("The region to create tables in, from -Ddynamodb.region").isNotBlank();
    String table = TableStorage.newName();
    String url = "dynamodb://" + table + "?region=" + region;
    Storage storage =
        new Storage() {
          @Override
          public Backend open() {
            return Backend.open(url);
          }

          @Override
          public void close() {
            try (DynamoDbClient client = Clients.open(StoreUrl.parse(url), new TableName(table))) {
              TableStorage.delete(client, table);
            }
          }
        };
    // Creating a table can take longer than the suite gives a call.
    try (Backend backend = storage.open()) {
      backend.prepare(Schema.of(), Call.within(Duration.ofMinutes(3)));
    } catch (StoreException e) {
      storage.close();
      throw e;
    }
    return storage;
  }
}
