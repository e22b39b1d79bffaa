package dev.kindred.internal.query;

import dev.kindred.DeadlineExceededException;
import dev.kindred.Index;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Reads;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;

/** Asks the backend for rows and counts, and makes sure that no index was dropped meanwhile. */
record BackendRows(Scope scope, Supplier<Call> steps) implements RowSource {
  @Override
  public ScanResult scan(Scan scan) {
    return read(scan.range(), call -> scope.backend().scan(scan, call));
  }

  @Override
  public OptionalLong count(Scan scan) {
    return read(scan.range(), call -> scope.backend().count(scan, call));
  }

  private <T> T read(Range range, Function<Call, T> read) {
    Call call = steps.get();
    if (call.expired()) {
      throw new DeadlineExceededException(null);
    }
    T result = Reads.retrying(call, () -> read.apply(call));
    if (range.index() != null) {
      Catalog catalog = scope.lease().latest(call);
      requireReady(range, catalog);
      range.merged().forEach(other -> requireReady(other, catalog));
    }
    return result;
  }

  private static void requireReady(Range range, Catalog catalog) {
    Index index = Objects.requireNonNull(range.index());
    if (!catalog.isReady(index)
        || (index.isEventual() && catalog.entry(index).orElseThrow().slot() != range.slot())) {
      throw QueryRun.notReady(index);
    }
  }
}
