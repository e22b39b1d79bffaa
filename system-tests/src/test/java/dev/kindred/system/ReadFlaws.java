package dev.kindred.system;

import static dev.kindred.system.Flaw.inKeys;
import static dev.kindred.system.Flaw.inRows;
import static dev.kindred.system.Flaw.inScan;

import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Mistakes in finding entities. */
final class ReadFlaws {
  static final Flaw ALWAYS_SOLE =
      inRows(
          "calls every entry the entity's only one",
          "RandomHistory",
          rows -> rows.map(row -> new Row(row.entity(), row.version(), row.position(), true)));

  private ReadFlaws() {}

  static Stream<Flaw> all() {
    return Stream.of(lookups(), scans(), batchEdges()).flatMap(List::stream);
  }

  private static List<Flaw> lookups() {
    return List.of(
        inKeys("mixes namespaces", key -> key.inNamespace("")),
        inKeys(
            "confuses ids with names",
            key -> key.hasId() ? key.withName(Long.toString(key.id())) : key),
        inKeys(
            "folds the case of names",
            key -> key.hasName() ? key.withName(key.name().toLowerCase(Locale.ROOT)) : key),
        inKeys(
            "ignores ancestors",
            key ->
                key.hasName() ? Key.of(key.kind(), key.name()).inNamespace(key.namespace()) : key),
        new Flaw(
            "serves stale reads",
            "Versions",
            sound ->
                new ForwardingBackend(sound) {
                  private final Map<List<Key>, Lookup> answers = new ConcurrentHashMap<>();

                  @Override
                  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                    Lookup fresh = sound.lookup(keys, consistency, call);
                    return keys.contains(SystemKeys.CATALOG)
                        ? fresh
                        : answers.computeIfAbsent(List.copyOf(keys), unused -> fresh);
                  }
                }),
        new Flaw(
            "takes deferred keys for absent",
            "Batches",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                    return sound.lookup(keys.stream().limit(100).toList(), consistency, call);
                  }
                }),
        new Flaw(
            "hides the reserved kinds",
            "Backend",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public Set<KindName> kinds(Call call) {
                    return sound.kinds(call).stream()
                        .filter(kind -> !kind.namespace().equals(SystemKeys.NAMESPACE))
                        .collect(Collectors.toSet());
                  }
                }),
        new Flaw(
            "counts entries in place of entities",
            "Queries",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public OptionalLong count(Scan scan, Call call) {
                    return OptionalLong.of(
                        sound.scan(scan.batch(null, 10_000), call).rows().size());
                  }
                }));
  }

  private static List<Flaw> scans() {
    return List.of(
        ALWAYS_SOLE,
        inRows(
            "sorts signed bytes",
            "Order",
            rows -> rows.sorted(Comparator.comparing(Row::position, Arrays::compare))),
        inRows(
            "gives no versions with rows",
            "Queries",
            rows ->
                rows.map(row -> new Row(row.entity(), Version.ABSENT, row.position(), row.sole()))),
        inScan(
            "sorts names by UTF-16",
            "Keys",
            (sound, scan, call) -> {
              ScanResult result = sound.scan(scan, call);
              List<Row> rows = new ArrayList<>(result.rows());
              if (rows.stream()
                  .map(row -> row.entity().key())
                  .allMatch(key -> key.hasName() && key.parent().isEmpty())) {
                rows.sort(Comparator.comparing(row -> row.entity().key().name()));
              }
              return new ScanResult(rows, result.resumeAfter());
            }),
        inScan(
            "includes exclusive bounds",
            "Order",
            rebounded(
                range -> new Range.Bounds(inclusive(range.lower()), inclusive(range.upper())))),
        inScan(
            "ignores the upper bound",
            "RandomHistory",
            rebounded(range -> new Range.Bounds(range.lower(), null))),
        inScan(
            "cannot read backward",
            "Cursors",
            (sound, scan, call) ->
                sound.scan(scan.range().scan().batch(scan.after(), scan.limit()), call)),
        inScan(
            "ignores the ancestor in key order",
            "Indexes",
            (sound, scan, call) ->
                sound.scan(
                    scan.range().index() == null && scan.after() == null
                        ? Range.ofKeys(scan.range().kind(), null, scan.range().bounds())
                            .scan()
                            .batch(null, scan.limit())
                        : scan,
                    call)));
  }

  private static List<Flaw> batchEdges() {
    return List.of(
        inScan(
            "drops the row at a batch edge",
            "Cursors",
            (sound, scan, call) -> {
              ScanResult result = sound.scan(scan, call);
              return result.resumeAfter() == null
                  ? result
                  : ScanResult.stoppedAt(
                      result.rows().subList(0, result.rows().size() - 1), result.resumeAfter());
            }),
        inScan(
            "takes the server's cut at 300 rows for the end",
            "Batches",
            (sound, scan, call) ->
                ScanResult.collect(
                    sound.scan(scan, call).rows().stream().limit(300).iterator(), scan)),
        inScan(
            "takes the server's cut at 1 MB for the end",
            "Batches",
            (sound, scan, call) -> {
              AtomicLong bytes = new AtomicLong();
              return ScanResult.collect(
                  sound.scan(scan, call).rows().stream()
                      .takeWhile(
                          row ->
                              bytes.getAndAdd(Catalog.EMPTY.put(row.entity()).bytes()) < 1_000_000)
                      .iterator(),
                  scan);
            }),
        inScan(
            "ignores the bound in bytes",
            "Backend",
            (sound, scan, call) -> sound.scan(scan.within(Integer.MAX_VALUE), call)),
        inScan(
            "resumes past all ties",
            "Cursors",
            (sound, scan, call) -> {
              ScanResult result = sound.scan(scan, call);
              List<Object> resumed =
                  scan.after() == null ? List.of() : sortValues(scan, scan.after());
              return new ScanResult(
                  result.rows().stream()
                      .filter(
                          row ->
                              resumed.isEmpty()
                                  || !sortValues(scan, row.position()).equals(resumed))
                      .toList(),
                  result.resumeAfter());
            }));
  }

  /** Reads the first batch of each scan within other bounds. */
  private static Flaw.Scanner rebounded(UnaryOperator<Range.Bounds> change) {
    return (sound, scan, call) -> {
      Range old = scan.range();
      Range.Bounds bounds = change.apply(old.bounds());
      Range other =
          old.index() == null
              ? Range.ofKeys(old.kind(), old.ancestor(), bounds)
              : Range.of(old.kind(), old.index(), old.ancestor(), old.fixed(), bounds);
      return sound.scan(scan.after() != null ? scan : other.scan().batch(null, scan.limit()), call);
    };
  }

  private static List<Object> sortValues(Scan scan, byte[] position) {
    List<Object> values = scan.range().valuesAt(position);
    return values.subList(0, Math.min(values.size(), scan.range().sorts().size()));
  }

  private static Range.Bound inclusive(Range.Bound bound) {
    return bound == null ? null : new Range.Bound(bound.value(), true);
  }
}
