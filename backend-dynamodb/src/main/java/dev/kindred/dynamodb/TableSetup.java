package dev.kindred.dynamodb;

import dev.kindred.Index;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.CreateTableRequest;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbException;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndex;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndexDescription;
import software.amazon.awssdk.services.dynamodb.model.IndexStatus;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.MultiRegionConsistency;
import software.amazon.awssdk.services.dynamodb.model.ProjectionType;
import software.amazon.awssdk.services.dynamodb.model.ResourceInUseException;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TableStatus;

/** Creates the table, or checks that an existing one has Kindred's keys and GSIs. */
final class TableSetup {
  private TableSetup() {}

  /** Returns whether the table was missing. */
  static boolean prepare(Table table, Schema schema, BooleanSupplier isNew, Call call) {
    Backoff backoff = new Backoff(call);
    boolean eventual = schema.indexes().stream().anyMatch(Index::isEventual);
    boolean created = false;
    while (true) {
      TableDescription found = describe(table, call);
      // A description is eventually consistent: a table that was just made may seem to be missing.
      if (found == null && !created) {
        created = true;
        found = create(table, call);
      }
      if (found != null && !isChanging(found, eventual)) {
        check(found, eventual);
        checkForNewStore(found, isNew);
        return created;
      } else if (!backoff.pause()) {
        throw new UnavailableException(
            "DynamoDB is still creating or deleting table "
                + table.name()
                + " or a GSI of it. Call applySchema() again.",
            null);
      }
    }
  }

  /** A GSI that is added to a table refuses queries until it has been filled. */
  private static boolean isChanging(TableDescription table, boolean eventual) {
    return table.tableStatus() == TableStatus.CREATING
        || table.tableStatus() == TableStatus.DELETING
        || (eventual
            && table.globalSecondaryIndexes().stream()
                .filter(
                    index -> Gsi.ALL.stream().map(Gsi::name).anyMatch(index.indexName()::equals))
                .map(GlobalSecondaryIndexDescription::indexStatus)
                .anyMatch(
                    status -> status == IndexStatus.CREATING || status == IndexStatus.DELETING));
  }

  static @Nullable TableDescription describe(Table table, Call call) {
    return unless(
        ResourceNotFoundException.class,
        table,
        call,
        (db, settings) ->
            db.describeTable(
                    request -> request.tableName(table.name()).overrideConfiguration(settings))
                .table());
  }

  /** Null if another process came first. */
  private static @Nullable TableDescription create(Table table, Call call) {
    List<AttributeDefinition> attributes =
        Stream.concat(
                Stream.of(Item.PARTITION, Item.SORT),
                Gsi.ALL.stream().flatMap(gsi -> Stream.of(gsi.partition(), gsi.sort())))
            .map(TableSetup::string)
            .toList();
    List<GlobalSecondaryIndex> indexes =
        Gsi.ALL.stream()
            .map(
                gsi ->
                    GlobalSecondaryIndex.builder()
                        .indexName(gsi.name())
                        .keySchema(keys(gsi.partition(), gsi.sort()))
                        .projection(projection -> projection.projectionType(ProjectionType.ALL))
                        .build())
            .toList();
    CreateTableRequest.Builder request =
        CreateTableRequest.builder()
            .tableName(table.name())
            .billingMode(BillingMode.PAY_PER_REQUEST)
            .attributeDefinitions(attributes)
            .keySchema(keys(Item.PARTITION, Item.SORT))
            .globalSecondaryIndexes(indexes);
    return unless(
        ResourceInUseException.class,
        table,
        call,
        (db, settings) ->
            db.createTable(request.overrideConfiguration(settings).build()).tableDescription());
  }

  /** The answer to a request, or null if it is the expected error. */
  private static @Nullable TableDescription unless(
      Class<? extends DynamoDbException> expected,
      Table table,
      Call call,
      Sender.Request<TableDescription> request) {
    try {
      return table.sender().retrying(call, request);
    } catch (StoreException e) {
      if (expected.isInstance(e.getCause())) {
        return null;
      }
      throw e;
    }
  }

  /**
   * The error of a read, or a clearer one if its keys were refused by another application's table.
   */
  static StoreException explained(StoreException error, Table table, Call call) {
    try {
      TableDescription found = Failures.isInvalid(error.getCause()) ? describe(table, call) : null;
      return found == null || hasKeys(found, found.keySchema(), Item.PARTITION, Item.SORT)
          ? error
          : foreign(found);
    } catch (StoreException e) {
      error.addSuppressed(e);
      return error;
    }
  }

  private static StoreException foreign(TableDescription table) {
    return new StoreException(
        "DynamoDB table "
            + table.tableName()
            + " is not one of Kindred's: its keys are not the strings _pk and _sk. Name a table that does not exist yet. kindred import dynamodb://"
            + table.tableName()
            + " copies its items into a store.");
  }

  private static void check(TableDescription table, boolean eventual) {
    if (!hasKeys(table, table.keySchema(), Item.PARTITION, Item.SORT)) {
      throw foreign(table);
    }
    if (!eventual) {
      return;
    }
    for (Gsi gsi : Gsi.ALL) {
      if (table.globalSecondaryIndexes().stream()
          .noneMatch(
              index ->
                  index.indexName().equals(gsi.name())
                      && hasKeys(table, index.keySchema(), gsi.partition(), gsi.sort())
                      && index.projection().projectionType() == ProjectionType.ALL)) {
        throw new StoreException(
            "Eventual indexes need the GSI "
                + gsi.name()
                + " on DynamoDB table "
                + table.tableName()
                + ". Add it, with the string keys "
                + gsi.partition()
                + " and "
                + gsi.sort()
                + " and all attributes projected.");
      }
    }
  }

  /** What makes a table unfit for a store, if anything does. */
  static @Nullable String flaw(TableDescription table) {
    if (!table.localSecondaryIndexes().isEmpty()) {
      return "has a local secondary index, which limits each partition key to 10 GB";
    }
    return table.multiRegionConsistency() == MultiRegionConsistency.STRONG
        ? "is strongly consistent across regions, which rules out transactions"
        : null;
  }

  /** A store that already lives on such a table has kept within its limits, and may go on. */
  private static void checkForNewStore(TableDescription table, BooleanSupplier isNew) {
    String flaw = flaw(table);
    if (flaw != null && isNew.getAsBoolean()) {
      throw new StoreException(
          "DynamoDB table "
              + table.tableName()
              + " "
              + flaw
              + ". Name a table that does not exist yet.");
    }
  }

  private static boolean hasKeys(
      TableDescription table, List<KeySchemaElement> keys, String partition, String sort) {
    return Set.copyOf(keys).equals(Set.copyOf(keys(partition, sort)))
        && table.attributeDefinitions().containsAll(List.of(string(partition), string(sort)));
  }

  static AttributeDefinition string(String name) {
    return AttributeDefinition.builder()
        .attributeName(name)
        .attributeType(ScalarAttributeType.S)
        .build();
  }

  static List<KeySchemaElement> keys(String partition, String sort) {
    return List.of(
        KeySchemaElement.builder().attributeName(partition).keyType(KeyType.HASH).build(),
        KeySchemaElement.builder().attributeName(sort).keyType(KeyType.RANGE).build());
  }
}
