package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.OrderedBytes;
import dev.kindred.spi.Scan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where the positions of a scan are stored, and the sort keys between which they lie. The bounds
 * are inclusive and may take in a little more than the scan's range.
 *
 * @param gsi null for the table itself
 */
record Source(Scan scan, @Nullable Gsi gsi, List<String> partitions, String lower, String upper) {
  /** An item in the range: an entity's own, or a row. */
  @SuppressWarnings("ArrayRecordComponent")
  record Hit(byte[] position, Key key, Item item) {}

  static Source ofIndex(Scan scan, Index index, @Nullable Gsi gsi) {
    List<String> partitions =
        IntStream.range(0, index.shardCount())
            .mapToObj(
                shard ->
                    Addresses.indexPartition(
                        index, scan.range().kind().namespace(), shard, scan.range().partition()))
            .toList();
    return new Source(
        scan,
        gsi,
        partitions,
        SortKeys.lowerBound(SortKeys.ofBytes(scan.lower())),
        SortKeys.upperBound(SortKeys.ofBytes(scan.upper())));
  }

  static Source ofKeys(Scan scan, int count) {
    Key ancestor = scan.range().ancestor();
    List<String> lowers = new ArrayList<>(List.of(""));
    List<String> uppers = new ArrayList<>(List.of(SortKeys.LAST));
    if (ancestor != null) {
      lowers.add(SortKeys.ofKey(ancestor));
      uppers.add(SortKeys.ofKey(ancestor) + " " + SortKeys.LAST);
    }
    if (scan.range().bounds().lower() != null) {
      lowers.add(SortKeys.ofKey((Key) scan.range().bounds().lower().value()));
    }
    if (scan.range().bounds().upper() != null) {
      uppers.add(SortKeys.ofKey((Key) scan.range().bounds().upper().value()));
    }
    byte[] after = scan.after();
    if (after != null) {
      // The space leads past the key, but not past its children.
      lowers.add(SortKeys.ofKey(scan.range().keyAt(after)) + " ");
    }
    IntStream shards =
        ancestor == null
            ? IntStream.range(0, count)
            : IntStream.of(Addresses.shard(ancestor, count));
    return new Source(
        scan,
        null,
        shards
            .mapToObj(shard -> Addresses.entityPartition(scan.range().kind(), shard, count))
            .toList(),
        SortKeys.lowerBound(Collections.max(lowers)),
        SortKeys.upperBound(Collections.min(uppers)));
  }

  boolean hasRows() {
    return gsi == null && scan.range().index() != null;
  }

  /** Whether the hit is a row that carries all that the scan wants, and so needs no entity. */
  boolean suffices(Hit hit) {
    List<String> wanted = scan.properties();
    return hasRows()
        && hit.item.has(Item.CARRIED)
        && (scan.isKeysOnly()
            || (wanted != null
                && Carrier.paths(requireNonNull(scan.range().index())).containsAll(wanted)));
  }

  /** Whether the items are entities' own, and only their {@link #projection()} is needed. */
  boolean isProjected() {
    return scan.isKeysOnly() && !hasRows();
  }

  /** The attributes that make a hit. */
  List<String> projection() {
    return gsi == null
        ? List.of(Item.SORT, Item.KEY, Item.VERSION)
        : List.of(Item.SORT, Item.KEY, Item.VERSION, gsi.sort(), gsi.position());
  }

  String partitionAttribute() {
    return gsi == null ? Item.PARTITION : gsi.partition();
  }

  String sortAttribute() {
    return gsi == null ? Item.SORT : gsi.sort();
  }

  /** Null for an item outside the range, and for one that is only a barrier or a reservation. */
  @Nullable Hit hit(Item item) {
    if (!hasRows() && !item.isLive()) {
      return null;
    }
    Key key =
        item.has(Item.KEY)
            ? item.owner()
            : SortKeys.toKey(scan.range().kind().namespace(), item.require(Item.SORT).s());
    byte[] position = scan.range().index() == null ? OrderedBytes.path(key) : position(item);
    return scan.includes(position) ? new Hit(position, key, item) : null;
  }

  private byte[] position(Item item) {
    String whole = gsi == null ? Item.POSITION : gsi.position();
    return item.has(whole)
        ? item.require(whole).b().asByteArrayUnsafe()
        : SortKeys.toBytes(gsi == null ? RowKey.of(item).sort() : item.require(gsi.sort()).s());
  }
}
