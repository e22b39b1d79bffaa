package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.DeadlineExceededException;
import dev.kindred.InvalidInputException;
import dev.kindred.KindRule;
import dev.kindred.Schema;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.ShardRules;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Keeps an item for each kind of each namespace, written before its first entity, so that listing
 * the kinds is one query. The first release keeps none, so the list is trusted only on a store that
 * is new, or whose upgrade has shut that release out and swept the table. Thread-safe.
 */
final class KindRegistry {
  private static final String NAMESPACE = "_ns";
  private static final String KIND = "_kind";
  private static final int MOST_REMEMBERED = 100_000;

  private final Table table;
  private final TableScan scan;
  private final EntityReader reader;
  private final Shards shards;
  private final Workers workers;
  private final Set<KindName> registered = ConcurrentHashMap.newKeySet();

  KindRegistry(Table table, TableScan scan, EntityReader reader, Shards shards, Workers workers) {
    this.table = table;
    this.scan = scan;
    this.reader = reader;
    this.shards = shards;
    this.workers = workers;
  }

  /**
   * What comes before a write: the shard count of each kind is made certain, and each kind that may
   * get its first entity is registered. It takes a round trip only the first time.
   */
  void admit(List<Mutation> mutations, Catalog catalog, Call call) {
    Set<KindName> fresh = new HashSet<>();
    for (Mutation mutation : mutations) {
      Version expected = mutation.expected();
      KindName kind = KindName.of(mutation.key());
      if (mutation instanceof Mutation.Put
          && (expected == null || expected.isAbsent())
          && !registered.contains(kind)) {
        fresh.add(kind);
      }
    }
    store(
        fresh,
        shards.unknown(mutations.stream().map(Mutation::key).map(KindName::of)),
        catalog,
        call);
  }

  /** Registers the kinds of the entities among the items, but for those already in the set. */
  void addFound(List<Item> items, Set<KindName> done, Call call) {
    Set<KindName> fresh = kindsOf(items);
    fresh.removeAll(done);
    addAll(fresh, call);
    done.addAll(fresh);
  }

  /** Entities that are there before their kind's count is stored have the usual one. */
  private void addAll(Set<KindName> kinds, Call call) {
    store(
        kinds,
        kinds.stream()
            .filter(kind -> !kind.namespace().equals(SystemKeys.NAMESPACE))
            .map(KindName::kind)
            .distinct()
            .toList(),
        Catalog.EMPTY,
        call);
  }

  private void store(Set<KindName> kinds, List<String> uncounted, Catalog catalog, Call call) {
    List<Runnable> requests = new ArrayList<>();
    uncounted.forEach(
        kind -> requests.add(() -> shards.fix(kind, Shards.declared(kind, catalog), call)));
    if (!kinds.isEmpty()) {
      requests.add(() -> table.putAll(kinds.stream().map(KindRegistry::item).toList(), call));
    }
    workers.in(call).forEach(requests, Runnable::run);
    if (registered.size() > MOST_REMEMBERED) {
      registered.clear();
    }
    registered.addAll(kinds);
  }

  /** Stores the schema's shard counts, unless a kind already has another. */
  void declare(Schema schema, Call call) {
    List<KindRule> rules = shards.unmet(ShardRules.in(schema), call);
    if (rules.isEmpty()) {
      return;
    }
    Catalog catalog = reader.catalog(call);
    if (catalog != null && catalog.era() != Catalog.Era.CURRENT) {
      throw new InvalidInputException(
          rules.get(0)
              + " needs a store that processes of the first release cannot write. Call admin().upgrade() first.");
    }
    Set<String> written = kinds(call).stream().map(KindName::kind).collect(Collectors.toSet());
    for (KindRule rule : rules) {
      int declared = Integer.parseInt(rule.name());
      int stored =
          shards.fix(
              rule.kind(), written.contains(rule.kind()) ? Addresses.SHARDS : declared, call);
      if (stored != declared) {
        throw new InvalidInputException(
            "Kind "
                + rule.kind()
                + " has "
                + stored
                + " shards for good, so "
                + rule
                + " cannot apply. Remove it, or declare it for a kind that has never been written.");
      }
    }
  }

  static Item item(KindName kind) {
    return Item.at(Addresses.KINDS, SortKeys.hash(kind.namespace() + "#" + kind.kind()))
        .with(NAMESPACE, createS(kind.namespace()))
        .with(KIND, createS(kind.kind()));
  }

  Set<KindName> kinds(Call call) {
    Catalog catalog = reader.catalog(call);
    if (catalog != null && catalog.era() == Catalog.Era.CURRENT) {
      return table.partition(Addresses.KINDS, call).stream()
          .map(item -> new KindName(item.require(NAMESPACE).s(), item.require(KIND).s()))
          .collect(Collectors.toSet());
    }
    Set<KindName> found = ConcurrentHashMap.newKeySet();
    try {
      scan.read(List.of(Item.PARTITION, Item.VERSION), call, page -> found.addAll(kindsOf(page)));
    } catch (DeadlineExceededException e) {
      if (catalog == null || found.isEmpty()) {
        throw e;
      }
      throw new StoreException(
          "Table "
              + table.name()
              + " is too large to list its kinds in time, since it dates from the first release. Call admin().upgrade() once, or run kindred upgrade; listing is then one query.",
          e);
    }
    if (catalog == null) {
      // The catalog that comes will say that the store is new.
      addAll(found, call);
    }
    return found;
  }

  private static Set<KindName> kindsOf(List<Item> items) {
    return items.stream()
        .filter(Item::isLive)
        .map(item -> Addresses.kindOf(item.require(Item.PARTITION).s()))
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** For a table that has been made anew. */
  void forget() {
    registered.clear();
    shards.forget();
  }
}
