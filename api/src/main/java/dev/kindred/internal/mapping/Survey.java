package dev.kindred.internal.mapping;

import dev.kindred.Entity;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.KeyRange;
import dev.kindred.spi.bulk.RangeSource;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.Values;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What saving them again would change in the first entities of a kind, over all namespaces.
 *
 * @param complete whether the kind holds no others
 */
record Survey(List<Survey.Row> rows, boolean complete) {
  private static final int MAX_ROWS = 500;
  private static final int MAX_READS = 20;

  record Row(Entity stored, Entity resaved) {}

  static Survey of(ClassMapper<?> mapper, Scope scope) {
    Call call = scope.call();
    List<KindName> kinds =
        Reads.retrying(call, () -> scope.backend().kinds(call)).stream()
            .filter(
                kind ->
                    kind.kind().equals(mapper.kind())
                        && !kind.namespace().equals(SystemKeys.NAMESPACE))
            .toList();
    RangeSource source = RangeSource.of(scope.backend(), kinds, false, () -> call);
    Deque<KeyRange> left =
        kinds.stream().map(KeyRange::of).collect(Collectors.toCollection(ArrayDeque::new));
    List<Row> rows = new ArrayList<>();
    for (int reads = 0; reads < MAX_READS && rows.size() < MAX_ROWS && !left.isEmpty(); reads++) {
      RangeSource.Batch batch = source.read(left.remove(), MAX_ROWS - rows.size());
      batch.rows().forEach(row -> rows.add(new Row(row.value(), resaved(mapper, row.value()))));
      if (batch.rest() != null) {
        left.add(batch.rest());
      }
    }
    return new Survey(rows, left.isEmpty());
  }

  private static Entity resaved(ClassMapper<?> mapper, Entity stored) {
    try {
      return mapper.resave(stored);
    } catch (RuntimeException unloadable) {
      return stored; // no get shows it as matching anything
    }
  }

  /** Whether some entity loads with another value at a path than an index holds of it. */
  boolean differs(String path) {
    return changed(path).findAny().isPresent();
  }

  /** Whether the path is that of a new field whose default is null. */
  boolean gainsOnlyNulls(String path) {
    return differs(path)
        && changed(path)
            .allMatch(row -> values(row.stored, path).equals(values(row.resaved, path)));
  }

  boolean holds(String path) {
    return rows.stream().anyMatch(row -> !Values.at(row.stored, path).isEmpty());
  }

  private Stream<Row> changed(String path) {
    return rows.stream().filter(row -> !at(row.stored, path).equals(at(row.resaved, path)));
  }

  private static List<@Nullable Object> values(Entity entity, String path) {
    return at(entity, path).stream().filter(Objects::nonNull).toList();
  }

  /** The values at a path; or, if that leads through a map, the whole map. */
  private static List<@Nullable Object> at(Entity entity, String path) {
    int key = path.indexOf("." + Forms.ANY_KEY + ".");
    return Values.at(entity, key < 0 ? path : path.substring(0, key));
  }
}
