package example;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A backend from outside the project: one map under one lock, and every scan reads all of it. */
final class MapBackend implements Backend {
  private record Stored(Entity entity, Version version, List<IndexEntry> entries) {}

  private static final Traits TRAITS =
      Traits.defaults()
          .lookupKeys(1_000)
          .writeKeys(1_000)
          .writeBytes(Long.MAX_VALUE)
          .parallelism(1)
          .fenced(true)
          .roundTrips(false)
          .hotSpots(false);

  private final Map<Key, Stored> stored = new HashMap<>();

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public void prepare(Schema schema, Call call) {}

  @Override
  public synchronized Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    call.count(1, keys.size(), 0);
    Map<Key, Versioned<Entity>> found = new HashMap<>();
    for (Key key : keys) {
      Stored one = stored.get(key);
      if (one != null) {
        found.put(key, new Versioned<>(one.entity, one.version));
      }
    }
    return Lookup.of(found);
  }

  @Override
  public synchronized Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    call.count(1, 0, mutations.size());
    Stored current = stored.get(SystemKeys.CATALOG);
    if (catalog.isStale(current == null ? null : current.entity)) {
      return Outcome.notApplied(null);
    }
    for (Mutation mutation : mutations) {
      Stored old = stored.get(mutation.key());
      if (!mutation.allows(old == null ? null : old.version)) {
        return Outcome.conflict();
      }
    }
    for (Mutation mutation : mutations) {
      Version version = Version.of(UUID.randomUUID().toString());
      mutation.match(
          put -> stored.put(put.key(), new Stored(put.entity(), version, put.entries())),
          delete -> stored.remove(delete.key()),
          check -> null,
          Mutation.Update::notOffered);
    }
    return Outcome.applied();
  }

  @Override
  public synchronized ScanResult scan(Scan scan, Call call) {
    ScanResult result =
        ScanResult.collect(
            stored.values().stream()
                .filter(one -> KindName.of(one.entity.key()).equals(scan.range().kind()))
                .flatMap(
                    one ->
                        positions(one, scan)
                            .map(position -> new Row(one.entity, one.version, position, false)))
                .filter(row -> scan.includes(row.position()))
                .sorted(Comparator.comparing(Row::position, scan.order()))
                .iterator(),
            scan);
    call.count(1, result.rows().size(), 0);
    return result;
  }

  private static Stream<byte[]> positions(Stored one, Scan scan) {
    if (scan.range().index() == null) {
      return Stream.of(OrderedBytes.path(one.entity.key()));
    }
    return one.entries.stream()
        .filter(entry -> entry.index().id().equals(scan.range().index().id()))
        .filter(entry -> Arrays.equals(entry.partition(), scan.range().partition()))
        .map(IndexEntry::position);
  }

  @Override
  public synchronized Set<KindName> kinds(Call call) {
    return stored.keySet().stream().map(KindName::of).collect(Collectors.toSet());
  }

  @Override
  public synchronized void dropIndex(Index index, Call call) {
    stored.replaceAll(
        (key, one) ->
            new Stored(
                one.entity,
                one.version,
                one.entries.stream()
                    .filter(entry -> !entry.index().id().equals(index.id()))
                    .toList()));
  }

  @Override
  public void close() {}
}
