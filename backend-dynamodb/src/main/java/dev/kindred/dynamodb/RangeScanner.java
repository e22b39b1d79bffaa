package dev.kindred.dynamodb;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Answers a scan with Query requests: merges the partitions of its range, then loads the entities.
 */
final class RangeScanner {
  private static final int MOST_ROWS = 1_000;

  /** Rows asked for beyond the limit, since a replaced one may not be gone yet. */
  private static final int SPARE_ROWS = 4;

  private final Table table;
  private final EntityReader reader;
  private final Workers workers;

  RangeScanner(Table table, EntityReader reader, Workers workers) {
    this.table = table;
    this.reader = reader;
    this.workers = workers;
  }

  ScanResult scan(Scan scan, Call call) {
    Index index = scan.index();
    Source source =
        index == null
            ? Source.ofKeys(scan)
            : Source.ofIndex(scan, index, index.isEventual() ? Gsi.ALL.get(scan.slot()) : null);
    if (source.lower().compareTo(source.upper()) > 0) {
      return ScanResult.end(List.of());
    }
    int limit = Math.min(scan.limit(), MOST_ROWS);
    List<PartitionReader> partitions =
        source.partitions().stream()
            .map(partition -> new PartitionReader(table, source, partition, limit))
            .toList();
    int spare = source.hasRows() ? SPARE_ROWS : 0;
    int share = share(limit, partitions.size()) + spare;
    workers.in(call).forEach(partitions, partition -> partition.peek(share, call));

    List<Source.Hit> hits = new ArrayList<>();
    byte[] last = null;
    while (hits.size() < limit) {
      Source.Hit next = takeFirst(partitions, scan.order(), limit - hits.size() + spare, call);
      if (next == null) {
        break;
      } else if (last == null || scan.order().compare(last, next.position()) < 0) {
        hits.add(next);
        last = next.position();
      }
    }
    return new ScanResult(
        rows(source, hits, call),
        partitions.stream().anyMatch(PartitionReader::mayHaveMore) ? last : null);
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

  private List<Row> rows(Source source, List<Source.Hit> hits, Call call) {
    Map<Key, Item> owners =
        source.hasRows()
            ? reader.items(hits.stream().map(Source.Hit::key).toList(), call)
            : Map.of();
    record Match(Source.Hit hit, Item entity, boolean sole) {}
    List<Match> matches = new ArrayList<>();
    Map<Key, Map<String, Listing>> listings = new HashMap<>();
    Map<Key, Item> toLoad = new HashMap<>();
    for (Source.Hit hit : hits) {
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
      if (!sole || !source.scan().keysOnly()) {
        toLoad.put(hit.key(), entity);
      }
    }
    Map<Key, Versioned<Entity>> entities = reader.load(toLoad, call);
    List<Row> rows = new ArrayList<>(matches.size());
    for (Match match : matches) {
      Key key = match.hit.key();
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
