package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;

import dev.kindred.Key;
import dev.kindred.KindRule;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import dev.kindred.spi.support.ShardRules;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * How many partition keys hold the entities of each kind. The count is stored by whoever first
 * declares or writes the kind, and never changes, so a process that has read it keeps it for good.
 * A kind without a stored count is empty, or was written by the first release. Thread-safe.
 */
final class Shards {
  private static final String COUNT = "_n";

  private final Table table;
  private final Map<String, Integer> known = new ConcurrentHashMap<>();

  Shards(Table table) {
    this.table = table;
  }

  boolean knows(KindName kind) {
    return isOwn(kind) || known.containsKey(kind.kind());
  }

  private static boolean isOwn(KindName kind) {
    return kind.namespace().equals(SystemKeys.NAMESPACE);
  }

  /** The kind's count if it is known, and else the usual one. */
  int count(KindName kind) {
    if (!isOwn(kind)) {
      return known.getOrDefault(kind.kind(), Addresses.SHARDS);
    }
    // Every process lists the few cursor secrets, which takes a request for each shard.
    return kind.kind().equals(CursorSeal.KIND) ? 1 : Addresses.SHARDS;
  }

  /** Where the entity is if its kind's count is known, and else where it most likely is. */
  Item address(Key key) {
    return Addresses.entity(key, count(KindName.of(key)));
  }

  /** Reads the counts that are not known. */
  void read(List<KindName> kinds, Call call) {
    List<String> names = unknown(kinds.stream());
    learn(names, table.getAll(names.stream().map(Addresses::shardCount).toList(), call));
  }

  List<String> unknown(Stream<KindName> kinds) {
    return kinds.filter(kind -> !knows(kind)).map(KindName::kind).distinct().toList();
  }

  /** Takes note of what was read at each kind's {@link Addresses#shardCount}. */
  void learn(List<String> kinds, List<Item> items) {
    for (int i = 0; i < kinds.size(); i++) {
      if (items.get(i).has(COUNT)) {
        known.put(kinds.get(i), (int) items.get(i).number(COUNT));
      }
    }
  }

  /** Takes note that an entity of the kind was found where the usual count puts it. */
  void foundAsUsual(KindName kind) {
    if (!isOwn(kind)) {
      known.putIfAbsent(kind.kind(), Addresses.SHARDS);
    }
  }

  /** The count for a kind that has none yet. Until an upgrade, such a kind may have entities. */
  static int declared(String kind, Catalog catalog) {
    return ShardRules.in(catalog).stream()
        .filter(rule -> catalog.era() == Catalog.Era.CURRENT && rule.kind().equals(kind))
        .map(rule -> Integer.parseInt(rule.name()))
        .findFirst()
        .orElse(Addresses.SHARDS);
  }

  /** The rules whose counts are not stored yet. */
  List<KindRule> unmet(List<KindRule> rules, Call call) {
    read(rules.stream().map(rule -> new KindName("", rule.kind())).toList(), call);
    return rules.stream()
        .filter(rule -> !Integer.valueOf(rule.name()).equals(known.get(rule.kind())))
        .toList();
  }

  /** Stores a count unless the kind has one, and returns the one that it then has. */
  int fix(String kind, int count, Call call) {
    Item stored =
        table.update(
            Addresses.shardCount(kind),
            update -> update.setIfAbsent(COUNT, createN(Integer.toString(count))),
            call);
    learn(List.of(kind), List.of(stored));
    return (int) stored.number(COUNT);
  }

  /** For a table that has been made anew. */
  void forget() {
    known.clear();
  }
}
