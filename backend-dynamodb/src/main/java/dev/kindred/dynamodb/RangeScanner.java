package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Answers a scan with Query requests: merges the partitions of its range, then loads the entities.
 */
final class RangeScanner {
  private static final int MOST_ROWS = 1_000;

  /** Rows asked for beyond the limit, since a replaced one may not be gone yet. */
  private static final int SPARE_ROWS = 4;

  /** As many entities as one request reads. */
  private static final int FIRST_OWNERS = 100;

  private final Table table;
  private final Shards shards;
  private final EntityReader reader;
  private final Workers workers;

  /**
   * For each kind of large entities, how many fitted when a scan last ran out of bytes. What is
   * read past that is thrown away, and paid for again by the next scan.
   */
  private final Map<String, Integer> fitted = new ConcurrentHashMap<>();

  RangeScanner(Table table, Shards shards, EntityReader reader, Workers workers) {
    this.table = table;
    this.shards = shards;
    this.reader = reader;
    this.workers = workers;
  }

  ScanResult scan(Scan scan, Call call) {
    Index index = scan.range().index();
    if (index != null) {
      Gsi gsi = index.isEventual() ? Gsi.ALL.get(scan.range().slot()) : null;
      return scan(Source.ofIndex(scan, index, gsi), call);
    }
    // An entity that is found proves the usual shard count, so it is read only if none is.
    KindName kind = scan.range().kind();
    boolean known = shards.knows(kind);
    int count = shards.count(kind);
    ScanResult result = scan(Source.ofKeys(scan, count), call);
    if (known) {
      return result;
    } else if (!result.rows().isEmpty()) {
      shards.foundAsUsual(kind);
      return result;
    }
    shards.read(List.of(kind), call);
    return shards.count(kind) == count ? result : scan(scan, call);
  }

  private ScanResult scan(Source source, Call call) {
    Scan scan = source.scan();
    if (source.lower().compareTo(source.upper()) > 0) {
      return ScanResult.end(List.of());
    }
    int limit = Math.min(scan.limit(), MOST_ROWS);
    List<PartitionReader> partitions =
        source.partitions().stream()
            .map(partition -> new PartitionReader(table, source, partition, limit))
            .toList();
    int spare = source.hasRows() ? SPARE_ROWS : 0;
    String kind = scan.range().kind().kind();
    int fit = scan.isKeysOnly() && !source.hasRows() ? limit : fitted.getOrDefault(kind, limit);
    boolean sparing = fit < limit && !source.hasRows();
    int share = sparing ? fit / partitions.size() / 2 + 1 : share(limit, partitions.size()) + spare;
    workers.in(call).forEach(partitions, partition -> partition.peek(share, call));

    List<Source.Hit> hits = new ArrayList<>();
    byte[] last = null;
    for (long bytes = 0; hits.size() < limit && !scan.isFull(hits.size(), bytes); ) {
      Source.Hit next =
          takeFirst(partitions, scan.order(), sparing ? share : limit - hits.size() + spare, call);
      if (next == null) {
        break;
      } else if (last == null || scan.order().compare(last, next.position()) < 0) {
        hits.add(next);
        bytes += source.hasRows() ? 0 : bytes(next.item(), scan);
        last = next.position();
      }
    }
    Map<Key, Item> owners = new HashMap<>();
    int fitting =
        source.hasRows()
            ? readOwners(hits, Math.min(fit, FIRST_OWNERS), owners, source, call)
            : hits.size();
    boolean more =
        fitting < hits.size() || partitions.stream().anyMatch(PartitionReader::mayHaveMore);
    if (more && fitting > 0 && fitting < limit) {
      fitted.put(kind, fitting);
    } else if (fitting > fit) {
      fitted.remove(kind);
    }
    return new ScanResult(
        rows(source, hits.subList(0, fitting), owners, call),
        more && fitting > 0 ? hits.get(fitting - 1).position() : null);
  }

  /**
   * Reads the items of the entities that the hits name, and returns how many hits fit in the scan.
   * A row does not tell the size of its entity, so the first items decide how many are asked for
   * next.
   */
  private int readOwners(
      List<Source.Hit> hits, int first, Map<Key, Item> owners, Source source, Call call) {
    Scan scan = source.scan();
    long bytes = 0;
    long largest = 0;
    int taken = 0;
    for (; taken < hits.size() && !scan.isFull(taken, bytes); taken++) {
      Key key = hits.get(taken).key();
      if (source.suffices(hits.get(taken))) {
        bytes += Capacity.size(hits.get(taken).item());
        continue;
      } else if (!owners.containsKey(key)) {
        int end = taken + 1;
        while (end < hits.size()
            && (owners.isEmpty()
                ? end - taken < first
                : !scan.isFull(0, bytes + largest * (end - taken)))) {
          end++;
        }
        owners.putAll(
            reader.items(
                hits.subList(taken, end).stream()
                    .filter(hit -> !source.suffices(hit))
                    .map(Source.Hit::key)
                    .toList(),
                call));
      }
      long size = bytes(requireNonNull(owners.get(key)), scan);
      largest = Math.max(largest, size);
      bytes += size;
    }
    return taken;
  }

  /** The bytes of an entity's item, and of its chunks if they may have to be read. */
  private static long bytes(Item entity, Scan scan) {
    boolean bare = scan.isKeysOnly() && scan.range().sorts().isEmpty();
    return Capacity.size(entity)
        + (entity.has(Item.CHUNKED) && !bare ? entity.number(Item.CHUNKED) : 0);
  }

  /** How many hits to ask each partition for, so that one seldom runs out before the limit. */
  private static int share(int limit, int partitions) {
    double mean = (double) limit / partitions;
    return (int) Math.min(limit, mean + 3 * Math.sqrt(mean) + 2);
  }

  private static Source.@Nullable Hit takeFirst(
      List<PartitionReader> partitions, Comparator<byte[]> order, int wanted, Call call) {
    PartitionReader holder = null;
    Source.Hit first = null;
    for (PartitionReader partition : partitions) {
      Source.Hit hit = partition.peek(wanted, call);
      if (hit != null && (first == null || order.compare(hit.position(), first.position()) < 0)) {
        first = hit;
        holder = partition;
      }
    }
    return holder == null ? null : holder.take();
  }

  private List<Row> rows(Source source, List<Source.Hit> hits, Map<Key, Item> owners, Call call) {
    record Match(Source.Hit hit, Item entity, boolean sole) {}
    List<Match> matches = new ArrayList<>();
    Map<Key, Map<String, Listing>> listings = new HashMap<>();
    Map<Key, Item> toLoad = new HashMap<>();
    Set<Key> carried = new HashSet<>();
    for (Source.Hit hit : hits) {
      if (source.suffices(hit)) {
        // A query is no snapshot, and may meet both rows of an entity that is moving.
        if (carried.add(hit.key())) {
          matches.add(new Match(hit, Item.NONE, true));
        }
        continue;
      }
      Item entity = owners.getOrDefault(hit.key(), hit.item());
      boolean sole = true;
      if (source.hasRows()) {
        // Any row stands for its entry: the one that the entity lists may be newer than the query.
        Listing listing =
            listings
                .computeIfAbsent(hit.key(), key -> Listing.allOf(entity))
                .get(RowKey.of(hit.item()).entry());
        if (listing == null) {
          continue;
        }
        sole = listing.sole();
      }
      matches.add(new Match(hit, entity, sole));
      if (!sole || !source.scan().isKeysOnly()) {
        toLoad.put(hit.key(), entity);
      }
    }
    Map<Key, Versioned<Entity>> entities = reader.load(toLoad, call);
    List<Row> rows = new ArrayList<>(matches.size());
    for (Match match : matches) {
      Key key = match.hit.key();
      if (source.suffices(match.hit)) {
        Item row = match.hit.item();
        rows.add(
            new Row(
                Carrier.values(row, key),
                Version.of(RowKey.tokenOf(row)),
                match.hit.position(),
                true));
        continue;
      }
      Version seen = match.entity.version();
      // The item of a bare key may be a projection, which must not reach a commit as a hint.
      Versioned<Entity> entity =
          toLoad.containsKey(key)
              ? entities.get(key)
              : new Versioned<>(Entity.builder(key).build(), Version.of(seen.token()));
      if (entity != null) {
        rows.add(
            new Row(
                entity.value(),
                entity.version(),
                match.hit.position(),
                match.sole && entity.version().equals(seen)));
      }
    }
    return rows;
  }
}
