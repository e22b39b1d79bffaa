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
import org.jspecify.annotations.Nullable;

/** Answers scans: the backend itself, or a layer over it. */
@FunctionalInterface
public interface RowSource {
  ScanResult scan(Scan scan);

  /** This source as if the given entities were stored; a null stands for a deleted one. */
  default RowSource overlaidWith(Map<Key, @Nullable Entity> writes) {
    return scan -> {
      // A value may owe its first row to an entity that is overwritten here.
      ScanResult stored = scan(scan.isDistinct() ? scan.withoutHints() : scan);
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
        ScanResult batch = scan(all.batch(after, BranchRows.MAX_BATCH));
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
