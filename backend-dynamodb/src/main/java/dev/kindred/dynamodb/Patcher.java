package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createBool;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createSs;

import dev.kindred.Limits;
import dev.kindred.Patch;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/**
 * Applies a patch as one UpdateItem. Its condition holds only where DynamoDB's result is sure to be
 * the patch's own. If it fails, the item that comes back shows whether the patch does not apply or
 * must be left to the Store.
 */
final class Patcher {
  /** DynamoDB's limit is 4 KB for an expression, and each property takes up to 80 bytes. */
  private static final int MOST_PROPERTIES = 40;

  /**
   * No condition can test an item's size. So an item past these bounds says that it is near a
   * limit, and a patch may bring a tenth of them at most.
   */
  private static final int ROOMY_BYTES = 200_000;

  private static final int ROOMY_VALUES = Limits.INDEXABLE_VALUES / 2;

  private final Table table;
  private final Shards shards;
  private final Supplier<String> nonces;

  Patcher(Table table, Shards shards, Supplier<String> nonces) {
    this.table = table;
    this.shards = shards;
    this.nonces = nonces;
  }

  static boolean isNearLimit(Item item) {
    return exceeds(item, 1);
  }

  private static boolean exceeds(Item item, int times) {
    long bytes = Capacity.size(item) * times;
    return bytes > ROOMY_BYTES
        || (bytes > ROOMY_VALUES && values(item.attributes().values()) * times > ROOMY_VALUES);
  }

  private static long values(Collection<AttributeValue> values) {
    return values.stream()
        .mapToLong(
            value ->
                value.hasL() ? values(value.l()) : value.hasM() ? values(value.m().values()) : 1)
        .sum();
  }

  Outcome apply(Patch patch, Catalog catalog, Call call) {
    List<String> changed = Mutation.Update.changed(patch);
    List<GsiMove> moves = GsiMove.allOf(patch, catalog);
    boolean unfit =
        changed.size() + patch.conditions().size() > MOST_PROPERTIES
            || exceeds(new Item(PropertyCodec.encode(patch.values())), 10)
            || Carrier.indexes(patch.key(), catalog).stream()
                .anyMatch(
                    index -> changed.stream().anyMatch(name -> Carrier.isCarried(name, index)));
    return unfit || moves == null ? Outcome.declined() : send(patch, moves, call);
  }

  private Outcome send(Patch patch, List<GsiMove> moves, Call call) {
    String version = nonces.get();
    Item address = shards.address(patch.key());
    Expression expression = condition(patch, version);
    try {
      Item updated =
          table
              .sender()
              .once(
                  call,
                  table.updateItem(
                      address, changes(patch, moves, version, expression), expression));
      return applied(patch, moves, updated, call);
    } catch (ConditionalCheckFailedException e) {
      call.count(0, 0, Capacity.writes(new Item(e.item()), Item.NONE));
      return failed(
          patch, moves, version, address, table.failedItem(address, e.item(), call), call);
    } catch (SdkException e) {
      Outcome outcome =
          Failures.isInvalid(e) ? Outcome.declined() : Failures.outcome(e, table.name());
      Item stored =
          outcome.status() == Outcome.Status.UNKNOWN ? readBack(address, call) : Item.NONE;
      return stored.shows(version) ? applied(patch, moves, stored, call) : outcome;
    }
  }

  private Outcome applied(Patch patch, List<GsiMove> moves, Item updated, Call call) {
    call.count(
        0,
        0,
        Capacity.replacing(updated, updated) + moves.size() * Capacity.writes(updated, updated));
    shards.foundAsUsual(KindName.of(patch.key()));
    if (isNearLimit(updated)) {
      flagNearLimit(updated.address(), call);
    }
    return Outcome.applied();
  }

  private static Expression condition(Patch patch, String version) {
    Expression all =
        new Expression()
            .startsWith(Item.VERSION, String.valueOf(Nonces.FORMAT))
            .lacks(Item.VERSION, Nonces.token(version))
            .isAbsent(Item.CHUNKED)
            .isAbsent(Item.NEAR_LIMIT);
    Item.EARLIER_VERSIONS.forEach(earlier -> all.lacks(earlier, Nonces.token(version)));
    for (String property : patch.conditions().names()) {
      String attribute = PropertyCodec.attribute(property);
      AttributeValue value = PropertyCodec.encodeValue(patch.conditions().get(property));
      if (value.nul() == null) {
        all.is(attribute, value);
      } else {
        absentOr(attribute, "= " + all.value(value), all);
      }
    }
    for (String property : patch.additions().names()) {
      // DynamoDB's numbers are wider than a long. No value of another type is within the bounds.
      long amount = patch.additions().getLong(property);
      long least = amount < 0 ? Long.MIN_VALUE - amount : Long.MIN_VALUE;
      long most = amount > 0 ? Long.MAX_VALUE - amount : Long.MAX_VALUE;
      absentOr(
          PropertyCodec.attribute(property),
          "BETWEEN " + number(least, all) + " AND " + number(most, all),
          all);
    }
    return all;
  }

  private static void absentOr(String attribute, String test, Expression all) {
    String name = all.name(attribute);
    all.and("(attribute_not_exists(" + name + ") OR " + name + " " + test + ")");
  }

  private static String number(long number, Expression all) {
    return all.value(createN(Long.toString(number)));
  }

  private static String changes(Patch patch, List<GsiMove> moves, String version, Expression all) {
    StringJoiner set = new StringJoiner(", ", "SET ", "");
    StringJoiner add = new StringJoiner(", ", " ADD ", "").setEmptyValue("");
    StringJoiner remove = new StringJoiner(", ", " REMOVE ", "").setEmptyValue("");
    List<String> marked = new ArrayList<>();
    List<String> unmarked = new ArrayList<>(patch.removals());
    set.add(all.name(Item.VERSION) + " = " + all.value(createS(version)));
    moves.forEach(move -> set.add(move.addTo(all)));
    String later = all.name(Item.VERSION);
    for (String earlier : Item.EARLIER_VERSIONS) {
      set.add(
          all.name(earlier) + " = if_not_exists(" + later + ", " + all.value(createS("")) + ")");
      later = all.name(earlier);
    }
    for (String property : patch.values().names()) {
      set.add(
          all.name(PropertyCodec.attribute(property))
              + " = "
              + all.value(PropertyCodec.encodeValue(patch.values().get(property))));
      (patch.values().isUnindexed(property) ? marked : unmarked).add(property);
    }
    for (String property : patch.additions().names()) {
      add.add(
          all.name(PropertyCodec.attribute(property))
              + " "
              + number(patch.additions().getLong(property), all));
    }
    patch.removals().forEach(property -> remove.add(all.name(PropertyCodec.attribute(property))));
    String unmark = "";
    if (!marked.isEmpty()) {
      add.add(all.name(Item.UNINDEXED) + " " + all.value(createSs(marked)));
      // An update can name the set only once, so the other properties must have no mark to lose.
      unmarked.forEach(property -> all.lacks(Item.UNINDEXED, property));
    } else if (!unmarked.isEmpty()) {
      unmark = " DELETE " + all.name(Item.UNINDEXED) + " " + all.value(createSs(unmarked));
    }
    return set.toString() + add + remove + unmark;
  }

  private Outcome failed(
      Patch patch, List<GsiMove> moves, String version, Item address, Item stored, Call call) {
    if (!stored.isLive()) {
      shards.read(List.of(KindName.of(patch.key())), call);
      return shards.address(patch.key()).equals(address)
          ? Outcome.conflict()
          : send(patch, moves, call);
    } else if (stored.shows(version)) {
      return applied(patch, moves, stored, call);
    }
    return stored.has(Item.CHUNKED)
            || patch.applyTo(EntityReader.inline(patch.key(), stored).value()).isPresent()
        ? Outcome.declined()
        : Outcome.conflict();
  }

  private Item readBack(Item address, Call call) {
    try {
      return table.get(address, CommitPoint.toLearn(call));
    } catch (StoreException e) {
      return Item.NONE;
    }
  }

  private void flagNearLimit(Item address, Call call) {
    try {
      table.update(
          address,
          update ->
              update
                  .startsWith(Item.VERSION, String.valueOf(Nonces.FORMAT))
                  .setIfAbsent(Item.NEAR_LIMIT, createBool(true)),
          call);
    } catch (StoreException e) {
      // The patch has been applied. There is room for several more, and each tries this again.
    }
  }
}
