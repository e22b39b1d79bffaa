package dev.kindred.internal.query;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Answers scans: the backend itself, or a layer over it. */
@FunctionalInterface
interface RowSource {
  ScanResult scan(Scan scan);

  /** The number of entities in the range, if it can be told without reading them. */
  default OptionalLong count(Scan scan) {
    return OptionalLong.empty();
  }

  /** This source as if the given entities were stored; a null stands for a deleted one. */
  default RowSource overlaidWith(Map<Key, @Nullable Entity> writes) {
    return scan -> {
      // A skipped row, or the first row of a value, may belong to an entity that is overwritten
      // here.
      ScanResult stored =
          scan(scan.isKeysOnly() ? scan.withoutHints().keysOnly() : scan.withoutHints());
      byte[] end = stored.resumeAfter();
      List<Row> rows = new ArrayList<>(stored.rows());
      rows.removeIf(row -> writes.containsKey(row.entity().key()));
      for (Entity entity : writes.values()) {
        if (entity != null) {
          addRows(scan, entity, Version.ABSENT, rows);
        }
      }
      rows.removeIf(row -> end != null && scan.order().compare(row.position(), end) > 0);
      rows.sort(Comparator.comparing(Row::position, scan.order()));
      return new ScanResult(rows, end);
    };
  }

  /** This source without any index: each scan reads its whole kind. For the recording mode. */
  default RowSource withoutIndexes() {
    return scan -> {
      List<Row> rows = new ArrayList<>();
      Scan all =
          Range.ofKeys(scan.range().kind(), scan.range().ancestor(), Range.Bounds.NONE).scan();
      byte[] after = null;
      do {
        ScanResult batch = scan(all.batch(after, BatchSizes.MOST));
        batch.rows().forEach(row -> addRows(scan, row.entity(), row.version(), rows));
        after = batch.resumeAfter();
      } while (after != null);
      rows.sort(Comparator.comparing(Row::position, scan.order()));
      return ScanResult.end(rows);
    };
  }

  private static void addRows(Scan scan, Entity entity, Version version, List<Row> rows) {
    for (byte[] position : scan.range().positions(entity)) {
      if (scan.includes(position)) {
        rows.add(new Row(entity, version, position, false));
      }
    }
  }
}
