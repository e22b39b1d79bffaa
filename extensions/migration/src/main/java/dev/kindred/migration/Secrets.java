package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import java.util.function.Supplier;

/**
 * The secrets that seal cursors. They never change and belong to no group: each side is given those
 * of the other, and none is compared or deleted.
 */
final class Secrets {
  static final KindName KIND = new KindName(SystemKeys.NAMESPACE, CursorSeal.KIND);

  private Secrets() {}

  static void share(Stores stores, Supplier<Call> calls) {
    for (Side side : Side.values()) {
      byte[] after = null;
      do {
        ScanResult page =
            stores.scan(side, Range.ofKeys(KIND).scan().batch(after, 100), calls.get());
        for (Row row : page.rows()) {
          Entity secret = row.entity();
          stores.update(side.other(), secret.key(), own -> own == null ? secret : own, calls.get());
        }
        after = page.resumeAfter();
      } while (after != null);
    }
  }
}
