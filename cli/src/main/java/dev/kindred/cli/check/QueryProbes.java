package dev.kindred.cli.check;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.support.Parallel;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.Sandbox;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Whether queries see every write, in Kindred's order, and whether the store's indexes serve. */
final class QueryProbes {
  private static final int INDEXES_AT_ONCE = 8;

  private QueryProbes() {}

  static List<Probe> all() {
    return List.of(
        Probe.of(
            "key-order",
            "Keys sort by their bytes, and a page can end on any of them, NUL included",
            "Queries and backups can skip or repeat entities whose names have such characters.",
            QueryProbes::keyOrder),
        Probe.of(
            "descending",
            "A descending query sees every write at once, with ties in ascending key order",
            "Sorted queries can fail, or skip or repeat entities.",
            QueryProbes::descending),
        Probe.of(
            "indexes",
            "Each of the store's indexes serves every form of query, an equality on a sort included",
            "Those queries fail until the server has the index.",
            QueryProbes::indexes),
        Probe.of(
            "count",
            "The server's own count agrees with a query",
            "Store.count is wrong. Count the results of a keys-only query instead.",
            QueryProbes::count),
        Probe.of(
            "snapshot",
            "A snapshot does not see later writes",
            "A backup or copy that claims to be a snapshot is none. Pass --no-snapshot, and stop the writers.",
            QueryProbes::snapshot));
  }

  private static Finding keyOrder(Sandbox box) {
    Key root = box.key("key-order");
    List<Key> keys =
        putChildren(
            box, root, List.of("B", "a", "a\0", "a\0b", "a b", "\u00E9", "\uFFFF", "\uD83D\uDE00"));
    return Finding.heldIf(
        box.keys(under(root), 1).equals(keys), "They came in another order, or not all.");
  }

  private static Finding descending(Sandbox box) {
    List<Entity> entities =
        IntStream.range(0, 9)
            .mapToObj(n -> Entity.builder(box.key("rank" + n)).set(Sandbox.RANK, 3 - n / 3).build())
            .toList();
    box.putAll(entities);
    return Finding.heldIf(
        box.keys(box.ranks(1, 3), 2).equals(entities.stream().map(Entity::key).toList()),
        "They came in another order, or not all.");
  }

  /** A server's indexes cover all namespaces, so they can be asked in one that holds nothing. */
  private static Finding indexes(Sandbox box) {
    List<Catalog.Entry> ready =
        box.storedCatalog().entries().stream()
            .filter(entry -> entry.state() == Catalog.State.READY)
            .toList();
    if (ready.isEmpty()) {
      return Finding.untested(
          "The store has no index yet. Check again once its schema is applied.");
    }
    Set<String> refusals = new ConcurrentSkipListSet<>();
    new Parallel(box.call().helpers().orElseThrow())
        .forEach(
            ready,
            INDEXES_AT_ONCE,
            entry -> {
              try {
                forms(box, entry)
                    .forEach(
                        scan ->
                            Reads.retrying(box.call(), () -> box.backend().scan(scan, box.call())));
              } catch (UnavailableException e) {
                throw e;
              } catch (StoreException e) {
                refusals.add(entry.index() + ": " + e.getMessage());
              }
            });
    return Finding.heldIf(refusals.isEmpty(), String.join("\n", refusals));
  }

  /** A scan with each number of fixed sorts but all, forward and, if it can be, backward. */
  private static Stream<Scan> forms(Sandbox box, Catalog.Entry entry) {
    Index index = entry.index();
    return IntStream.range(0, Math.max(1, index.sorts().size()))
        .mapToObj(
            sorts ->
                Range.of(
                        new KindName(box.namespace(), index.kind()),
                        index,
                        index.hasAncestor() ? box.key("ancestor") : null,
                        Collections.nCopies(index.equalities().size() + sorts, 0L),
                        Range.Bounds.NONE)
                    .inSlot(entry.slot())
                    .scan())
        .flatMap(scan -> index.isReversible() ? Stream.of(scan, scan.backward()) : Stream.of(scan));
  }

  private static Finding count(Sandbox box) {
    Key root = box.key("count");
    List<Key> keys = putChildren(box, root, List.of("a", "b", "c"));
    OptionalLong count =
        Reads.retrying(box.call(), () -> box.backend().count(under(root).scan(), box.call()));
    return count.isEmpty()
        ? Finding.learned("This server does not count: Kindred reads what it counts.")
        : Finding.heldIf(
            count.getAsLong() == keys.size(),
            "It counted " + count.getAsLong() + " of " + keys.size() + ".");
  }

  private static Finding snapshot(Sandbox box) {
    Key root = box.key("snapshot");
    List<Key> before = putChildren(box, root, List.of("before"));
    Optional<Backend> snapshot = box.backend().snapshot(box.call());
    if (snapshot.isEmpty()) {
      return Finding.learned("There are none here: a backup is consistent only if nothing writes.");
    }
    try (Backend frozen = snapshot.get()) {
      Key after = putChildren(box, root, List.of("after")).get(0);
      box.deleteAll(before);
      Sandbox past = new Sandbox(frozen, box.id(), box.call());
      return Finding.heldIf(
          past.get(after) == null && past.keys(under(root), 10).equals(before),
          "It showed a later write.");
    }
  }

  private static List<Key> putChildren(Sandbox box, Key root, List<String> names) {
    List<Key> keys = names.stream().map(name -> root.child(root.kind(), name)).toList();
    box.putAll(keys.stream().map(key -> Entity.builder(key).build()).toList());
    return keys;
  }

  private static Range under(Key root) {
    return Range.ofKeys(KindName.of(root), root, Range.Bounds.NONE);
  }
}
