package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Sandbox;
import dev.kindred.spi.support.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.ConditionCheck;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.ConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.Select;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;

/** The probes of {@code kindred check} that need DynamoDB's own requests. */
record DynamoDbProbes(Table table, Background background) {
  List<Probe> all() {
    return List.of(
        Probe.of(
                "actions",
                "The IAM actions for reads, writes and transactions are allowed",
                "Check the table's name and region, and grant the actions that the backend's page lists.",
                this::actions)
            .as(Probe.Role.READ_GATE),
        Probe.of(
            "table",
            "The table has no local secondary index, and no replica that rules out transactions",
            "Copy or move the store to a table that applySchema() has created.",
            this::settings),
        Probe.question(
            "check-billing", "What a transaction pays for a key that it only reads", this::billing),
        Probe.question("scan", "Whether the IAM action Scan is allowed", this::scan),
        Probe.outOfReach(
            "scaling",
            "How fast partitions split, and how far a hot index throttles other writes",
            "That takes minutes of heavy load."));
  }

  /** Sends each action about an item that is absent, in a way that leaves it so. */
  private Finding actions(Sandbox box) {
    Call call = box.call();
    Item absent = absent(box);
    Item other = Addresses.entity(box.key("also absent"), Addresses.SHARDS);
    Map<String, Runnable> actions = new LinkedHashMap<>();
    actions.put("GetItem", () -> table.get(absent, call));
    actions.put("BatchGetItem", () -> table.getAll(List.of(absent, other), call));
    actions.put("Query", () -> table.partition(absent.require(Item.PARTITION).s(), call));
    actions.put("PutItem", () -> expectConflict(table.putItem(absent, never()), call));
    actions.put(
        "UpdateItem",
        () ->
            table.update(
                absent,
                update -> "REMOVE " + update.startsWith(Item.VERSION, "-").name(Item.DATA),
                call));
    actions.put("DeleteItem", () -> expectConflict(table.deleteItem(absent, never()), call));
    actions.put("BatchWriteItem", () -> table.deleteAll(List.of(absent), call));
    actions.put("ConditionCheckItem", () -> checkAbsent(absent, call));
    Map<String, String> refused = new LinkedHashMap<>();
    actions.forEach(
        (name, action) -> {
          try {
            action.run();
          } catch (UnavailableException e) {
            throw e;
          } catch (StoreException e) {
            refused.put(name, String.valueOf(e.getMessage()));
          }
        });
    return refused.isEmpty()
        ? Finding.HELD
        : Finding.failed(
            "Refused: "
                + String.join(", ", refused.keySet())
                + ".\n"
                + refused.values().iterator().next());
  }

  private static Item absent(Sandbox box) {
    return Addresses.entity(box.key("absent"), Addresses.SHARDS);
  }

  private static Expression never() {
    return new Expression().is(Item.VERSION, createS("-"));
  }

  private void expectConflict(Sender.Request<Item> request, Call call) {
    table
        .sender()
        .retrying(
            call,
            (db, settings) -> {
              try {
                return request.send(db, settings);
              } catch (ConditionalCheckFailedException expected) {
                return Item.NONE;
              }
            });
  }

  /** Sends a transaction that only checks that an item is absent, and returns what it cost. */
  private List<ConsumedCapacity> checkAbsent(Item address, Call call) {
    ConditionCheck.Builder check =
        ConditionCheck.builder().tableName(table.name()).key(address.attributes());
    new Expression()
        .isAbsent(Item.VERSION)
        .addTo(
            check::conditionExpression,
            check::expressionAttributeNames,
            check::expressionAttributeValues);
    return table
        .sender()
        .retrying(
            call,
            (db, settings) ->
                db.transactWriteItems(
                    request ->
                        request
                            .transactItems(
                                TransactWriteItem.builder().conditionCheck(check.build()).build())
                            .returnConsumedCapacity(ReturnConsumedCapacity.TOTAL)
                            .overrideConfiguration(settings)))
        .consumedCapacity();
  }

  private Finding settings(Sandbox box) {
    TableDescription found = TableSetup.describe(table, box.call());
    if (found == null) {
      return Finding.untested("DynamoDB does not describe the table yet.");
    }
    String flaw = TableSetup.flaw(found);
    return Finding.heldIf(flaw == null, "It " + flaw + ".");
  }

  boolean isProvisioned(Sandbox box) {
    TableDescription found = TableSetup.describe(table, box.call());
    return found == null
        || found.billingModeSummary() == null
        || found.billingModeSummary().billingMode() != BillingMode.PAY_PER_REQUEST;
  }

  /** Counts one item, so that none of the user's comes back. */
  private Finding scan(Sandbox box) {
    ScanRequest.Builder one =
        ScanRequest.builder().tableName(table.name()).select(Select.COUNT).limit(1);
    try {
      table
          .sender()
          .retrying(
              box.call(), (db, settings) -> db.scan(one.overrideConfiguration(settings).build()));
      return Finding.learned("It is.");
    } catch (UnavailableException e) {
      throw e;
    } catch (StoreException refused) {
      return Finding.learned(
          "It is not. An application needs none, but a schema change, a scrub, an upgrade and a move do.");
    }
  }

  private Finding billing(Sandbox box) {
    List<ConsumedCapacity> billed = checkAbsent(absent(box), box.call());
    if (billed.isEmpty() || billed.get(0).capacityUnits() == null) {
      return Finding.untested("The server does not say.");
    }
    ConsumedCapacity units = billed.get(0);
    return Finding.learned(
        Text.format(
            "An absent one cost %.1f units, %.1f of them for reading. Usage counts 2 write units.",
            units.capacityUnits(), Objects.requireNonNullElse(units.readCapacityUnits(), 0.0)));
  }

  /**
   * Deletes the sandbox's barriers and unused rows, and the items that register its kinds and hold
   * their settings.
   */
  void forget(Sandbox box) {
    Call call = box.call();
    background.await(call.remaining());
    List<String> partitions = new ArrayList<>();
    List<Item> items = new ArrayList<>();
    partitions.add(Addresses.indexPartition(box.index(), box.namespace(), 0, new byte[0]));
    for (KindName kind : box.kinds()) {
      for (int shard = 0; shard < Addresses.SHARDS; shard++) {
        partitions.add(Addresses.entityPartition(kind, shard, Addresses.SHARDS));
      }
      items.add(KindRegistry.item(kind));
      items.add(Addresses.shardCount(kind.kind()));
      items.add(Addresses.largeKind(kind.kind()));
    }
    partitions.forEach(partition -> items.addAll(table.partition(partition, call)));
    table.deleteAll(items, call);
  }
}
